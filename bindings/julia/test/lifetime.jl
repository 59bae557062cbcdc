@testset "a restored model keeps its tables and refuses the rest" begin
    X, y = simulate(50, 80)
    model, buffer = fit_linear(X, y), IOBuffer()
    serialize(buffer, model)
    restored = deserialize(seekstart(buffer))
    @test isequal(coeftable(restored), coeftable(model))
    @test diagnostics(restored) == diagnostics(model)
    @test repr("text/plain", restored) == repr("text/plain", model)
    for question in (vcov, simultaneous, m -> predict(m, X), m -> refit(m, y), m -> confint(m; level = 0.9))
        @test contains(refusal(() -> question(restored)), "fit it again")
    end
end

@testset "copies and refits outlive their source" begin
    X, y = simulate(50, 80)
    expected = predict(fit_linear(X, y), X)
    copied, refitted = deepcopy(fit_linear(X, y)), refit(fit_linear(X, -y), y)
    GC.gc()
    @test predict(copied, X) == expected
    @test predict(refitted, X) ≈ expected
end

@testset "dropped models are freed without the user's help" begin
    X, y = simulate(20_000, 20)
    held = [(fit_linear(X, y); OSRE.held_bytes[]) for _ in 1:100]
    @test maximum(held) < 1.1 * OSRE.SPARE_BYTES < 100 * 2 * sizeof(X)
end
