@testset "with many rows the verbs give least squares" begin
    X, y = simulate(400, 3)
    model, design = fit_linear(X, y; variance = :classical), [ones(400) X]
    b = design \ y
    covariance = (sum(abs2, y - design * b) / 396 * inv(design'design))[2:4, 2:4]
    @test coef(model) ≈ b[2:4]
    @test vcov(model) ≈ covariance
    @test stderror(model) ≈ sqrt.(diag(covariance))
    # qt(0.95, 396) in R
    @test confint(model; level = 0.9) ≈ b[2:4] .+ 1.64871 * stderror(model) * [-1 1] rtol = 1e-6
    @test predict(model, X) ≈ design * b
    @test predict(model, X[7, :]) ≈ [design[7, :]'b]
    @test only(contrasts(model, [1, -1, 0]).estimate) ≈ b[2] - b[3]
    @test nobs(model) == 400
    @test coefnames(model) == ["x1", "x2", "x3"]
    coef(model) .= 0
    coeftable(model).estimate .= 0
    @test coef(model) ≈ b[2:4]
end

@testset "columns are picked by number, name or mask" begin
    X, y = simulate(60, 4)
    names = [:a, :b, :c, :d]
    for targets in ([2, 4], 2:2:4, (:b, :d), ["b", "d"], [false, true, false, true])
        table = coeftable(fit_linear(X, y; names, targets))
        @test (table.column, table.name) == ([2, 4], ["b", "d"])
    end
    model = fit_linear(X, y; names)
    @test curve(model, :b) == curve(model, 2)
    @test isequal(group_tests(model, [[:a, :b], [:c]]), group_tests(model, (1:2, 3:3)))
    @test coefnames(fit_linear(X, y; targets = :x2)) == ["x2"]
    @test isequal(coef(fit_linear(X, y; targets = Colon())), coef(fit_linear(X, y)))
    @test coefnames(fit_linear(X[:, 1], y; names = "dose")) == ["dose"]
    screened = screen(X, y; names, unpenalized = :c, keep = 1)
    @test isequal(merge_tables([screened]; rows = size(X, 1), unpenalized = :c, keep = 1), screened)
    @test top(screen(X, y; names), 1).name == ["a"]
    @test X[:, screen_gcps(X, y; keep = 1).selected] == X[:, 1:1]
end

@testset "a long question takes threads, and can be cancelled" begin
    X, y = simulate(60, 100)
    model = fit_linear(X, y)
    for (ask, about) in [OSRE.predict => X, mean_response => X, contrasts => X, OSRE.vcov => 1:40,
        squared_norm => 1:40, explained_variance => 1:40]
        @test isequal(ask(model, about; threads = 3), ask(model, about))
        @test_throws DomainError ask(model, about; progress = (_, _) -> throw(DomainError(0)))
    end
end

@testset "a model prints its top rows" begin
    X, y = simulate(60, 100)
    X[:, 9] .= 1
    lines = split(repr("text/plain", fit_linear(X, y)), '\n')
    @test lines[1] == "OSRE linear model of 60 rows and 100 columns"
    @test split(lines[2]) == ["column", "estimate", "lower", "upper", "p_value", "p_holm"]
    @test first(split(lines[3])) == "1"
    @test length(lines) == 13 && contains(lines[end], "1 without inference")
    text = repr("text/plain", fit_logistic(X, ifelse.(y .> 0, "yes", "no"); names = ["g\e\0$j" for j in 1:100]))
    @test contains(text, "1 for \"yes\"") && contains(text, "g  1") && !contains(text, '\e')
    @test contains(repr("text/plain", fit_linear(X[:, 1], y; names = ["\xe2ge"])), "\ufffdge")
    @test contains(sprint(print_table, diagnostics(fit_linear(X, y))), "intercept")
end

@test OSRE.version() == pkgversion(OSRE)
