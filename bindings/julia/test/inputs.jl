@testset "arrays of every kind give the numbers of packed doubles" begin
    whole, y = rand(Xoshiro(1), 0:1, 40, 60), randn(Xoshiro(2), 40)
    X = Float64.(whole)
    flipped, padded = permutedims(X), repeat(X; inner = (2, 3))
    in_place = Any[
        Float32.(X), Int8.(X), Int32.(X), Matrix{Bool}(X), flipped', transpose(flipped), view(padded, 1:2:80, 1:3:180),
        view(reverse(X), 40:-1:1, 60:-1:1), view(flipped', :, 1:60), PermutedDimsArray(flipped, (2, 1)),
        view(stack([X, X]; dims = 2), :, 2, :),
    ]
    copied = Any[whole, UInt8.(X), Float16.(X), X .> 0, Matrix{Any}(whole), Matrix{Union{Missing, Float64}}(X),
        Matrix{Real}(X), view(X, :, collect(1:60)), big.(whole)]
    expected = coeftable(fit_linear(X, y))
    @testset "$(typeof(x))" for x in [in_place; copied]
        @test isequal(coeftable(fit_linear(x, y)), expected)
    end
    @test all(x -> first(OSRE.encode("x", x)).data == pointer(x), [[X]; in_place])
    @test isequal(coeftable(fit_linear(X, view([y y]', 2, :))), expected)
    repeated = view(X, StepRangeLen(1, 0, 40), StepRangeLen(1, 0, 3))
    @test screen_gcps(repeated, y).status == [1, 1, 1]
    @test isequal(coef(fit_linear(X, 1:40)), coef(fit_linear(X, collect(1.0:40))))
end

@testset "tables, booleans and factors" begin
    X, y = simulate(80, 3)
    high = X[:, 2] .> 0
    table = (; dose = X[:, 1], group = ifelse.(high, "treated", "control"), old = X[:, 3] .> 0, id = collect(1:80))
    model = fit_linear(table, y)
    @test coef(model) == coef(fit_linear([table.dose high table.old table.id], y))
    @test coefnames(model) == ["dose", "group", "old", "id"]
    row = findfirst(high)
    reordered = (; extra = [:unused], (name => table[name][row:row] for name in reverse(keys(table)))...)
    @test predict(model, reordered) ≈ predict(model, table)[row:row]
    @test predict(model, merge(table, (; group = high))) == predict(model, table)
    @test contains(refusal(() -> predict(model, merge(table, (; group = high .+ 1)))), "the fit's levels are")
    group = Any[SubString(table.group[1]); table.group[2:end]]
    @test coef(fit_linear(merge(table, (; group)), y)) == coef(model)
    unseen = merge(reordered, (; group = ["new"]))
    @test contains(refusal(() -> predict(model, unseen)), "column 2 (\"group\"): is \"new\"")
    @test contains(refusal(() -> predict(model, (; table.dose))), "no column named \"group\"")
    expected = coef(fit_logistic(X, Float64.(y .> 0)))
    @test coef(fit_logistic(X, y .> 0)) == coef(fit_logistic(X, ifelse.(y .> 0, :yes, :no))) == expected
    labels = repeat(1:20, 4)
    @test stderror(fit_linear(X, y; clusters = string.(labels))) == stderror(fit_linear(X, y; clusters = -labels))
end

@testset "bad input is an ArgumentError that counts from 1" begin
    X, y = simulate(30, 3)
    spoil(value) = setindex!(Matrix{Union{Float64, typeof(value)}}(X), value, 5, 2)
    model, names = fit_linear(X, y), ["a", "b", "c"]
    @testset "$message" for (message, call) in [
        "x, row 5, column 2: " => () -> fit_linear(spoil(NaN), y),
        "x, row 5, column 2 (\"b\"): " => () -> screen_gcps(spoil(Inf), y; names),
        "x, row 5, column 2 (\"b\"): is missing" => () -> fit_linear(spoil(missing), y; names),
        "x, row 5, column 2: is \"NA\"" => () -> fit_linear(spoil("NA"), y),
        "x, row 5, column 2: " => () -> predict(model, spoil(NaN)),
        "column 2 (\"town\"): is \"1\"" => () -> fit_linear((; a = y, town = string.(1:30)), y),
        "column 2 (\"b\"): has 2 rows" => () -> fit_linear((; a = y, b = [1, 2]), y),
        "y, row 1, column 2 (\"v\")" => () -> screen(X, (; u = y, v = NaN * y)),
        "y, row 2, column 1: is missing" => () -> fit_linear(X, [1; missing; y[3:end]]),
        "y: has 29 rows" => () -> fit_linear(X, y[1:29]),
        "x: is a Array{Float64, 3}" => () -> fit_linear(ones(30, 2, 2), y),
        "x: " => () -> fit_linear(zeros(30, 0), y),
        "x: has 2 columns" => () -> predict(model, X[:, 1:2]),
        "names: has 1 entries" => () -> fit_linear(X, y; names = [:a]),
        "targets: index 0 is out of range; x has columns 1 to 3" => () -> fit_linear(X, y; targets = 0),
        "targets: several columns" => () -> fit_linear(X, y; names = [:a, :a, :b], targets = :a),
        "targets: holds 1.5" => () -> fit_linear(X, y; targets = [1.5]),
        "clusters, row 1: is missing" => () -> fit_linear(X, y; clusters = [missing; 1:29]),
        "weights: entry 1 is missing" => () -> fit_linear(X, y; weights = [missing; 1:29]),
        "weights: has size (15, 2)" => () -> fit_linear(X, y; weights = ones(15, 2)),
        "targets: is a Regex" => () -> fit_linear(X, y; targets = r"a"),
        "…; the column must hold numbers" => () -> fit_linear(collect(eachcol(X)), y),
        "option `lambda` is unknown" => () -> fit_linear(X, y; lambda = 1),
        "option `seed` must be" => () -> fit_linear(X, y; seed = 1.5),
        "option `threads` must be" => () -> fit_linear(X, y; threads = [1]),
        "option `link` does not apply" => () -> fit_linear(X, y; link = :logit),
        "level: is 95" => () -> confint(model; level = 95),
        "groups: must be a list of lists" => () -> group_tests(model, [1, 2]),
        "differ in length" => () -> print_table(devnull, (; a = [1.0, 2.0], b = [1.0])),
    ]
        @test contains(refusal(call), message)
    end
end
