# The cases of tests/c/fixtures.c, whose results C wrote.

function read_csv(path)
    header, lines... = readlines(path)
    rows = [parse.(Float64, split(line, ',')) for line in lines]
    return (; (Symbol(name) => getindex.(rows, index) for (index, name) in enumerate(split(header, ',')))...)
end

function redo_cases(data)
    (; y, y2, binary, weight, cluster) = data
    X = stack(data[Symbol(:x, index)] for index in 0:119)
    new, loadings = view(X, 1:3, :), [[1 -1 0; 0 0.5 0.5] zeros(2, 117)]
    linear, logistic = fit_linear(X, y), fit_logistic(X, binary)
    additive = fit_additive(X[:, 1:20], y2; linear_terms = 1, basis_size = 4)
    by_hand = (; variance = :classical, penalty = 0.2, node_penalty = 0.3, threads = 1, unpenalized = [2])
    predictions(model) = (; prediction = predict(model, new), linear_predictor = predict(model, new; type = :link))
    block(columns) = merge(screen_gcps(view(X, :, columns), y2), (; column = collect(columns)))
    return (;
        linear = coeftable(linear),
        linear_options = coeftable(fit_linear(X, y; targets = [6, 1, 3], by_hand...); level = 0.9),
        linear_paper = coeftable(fit_linear(X, y; preset = "paper", seed = 7, folds = 5, targets = 1:3)),
        linear_weights = coeftable(fit_linear(X, y; weights = weight)),
        linear_clusters = coeftable(fit_linear(X, y; clusters = cluster)),
        linear_precision = coeftable(fit_linear(X[:, 1:100], y; precision = I(100))),
        logistic = coeftable(logistic),
        logistic_probit = coeftable(fit_logistic(X, binary; link = :probit)),
        additive = coeftable(additive),
        refit = coeftable(refit(linear, y2)),
        simultaneous = simultaneous(linear; level = 0.9, draws = 200, seed = 3),
        diagnostics = diagnostics(linear),
        initial_fit = initial_fit(linear),
        predict = predictions(linear),
        mean_response = mean_response(linear, new),
        contrasts = contrasts(linear, loadings),
        covariance = (;
            column = repeat([1, 2, 5], 3), other = repeat([1, 2, 5]; inner = 3),
            covariance = vec(vcov(linear, [1, 2, 5]))),
        squared_norm = squared_norm(linear, 1:3),
        explained_variance = explained_variance(linear),
        group_tests = group_tests(linear, [1:2, 11:13]),
        logistic_predict = predictions(logistic),
        curve = curve(additive, 4, [-1, 0, 0.5]),
        curve_grid = curve(additive, 4),
        screen_gcps = screen_gcps(X, [y y2]),
        screen_gcps_options = screen_gcps(X, y2; fdr = 0.1, response = :standardized, unpenalized = 1),
        screen_distance = screen(X, y2; statistic = :distance, keep = 5),
        merge_fits = merge_tables(coeftable(fit_linear(X, y; targets)) for targets in (1:2, 3:5)),
        merge_screens = merge_tables([block(1:60), block(61:120)]; rows = 80, keep = 5),
        top = top(linear, 5),
    )
end

let folder = joinpath(ROOT, "build", "fixtures")
    if isdir(folder)
        cases = redo_cases(read_csv(joinpath(folder, "data.csv")))
        @test issetequal(filter(endswith(".csv"), readdir(folder)), ["$case.csv" for case in (:data, keys(cases)...)])
        @testset "$case" for (case, table) in pairs(cases)
            expected = read_csv(joinpath(folder, "$case.csv"))
            @test keys(table) == keys(expected)
            @test all(name -> all(isequal.(table[name], expected[name] .+ (name in (:column, :other)))), keys(table))
        end
        named = merge(cases.top, (; name = string.("x", cases.top.column .- 1)))
        text = sprint(io -> print_table(io, named; columns = [:column, :estimate, :p_holm]))
        @test text == read(joinpath(folder, "top.txt"), String)
    else
        println("SKIPPED: the Julia fixtures need `make fixtures` in a checkout")
    end
end
