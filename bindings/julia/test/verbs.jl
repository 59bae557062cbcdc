@testset "$loading" for loading in ["using OSRE, GLM", "using GLM, OSRE", "using OSRE; using OSRE: coef; using GLM"]
    @test success(pipeline(julia("""
        push!(LOAD_PATH, $(repr(joinpath(@__DIR__, "mocks"))))
        $loading
        X, y = randn(50, 2), randn(50)
        model = fit_linear(X, y)
        @assert coef(lm(X, y)) == X \\ y
        @assert coef(model) == OSRE.coef(model)
        @assert confint(model; level = 0.9) == OSRE.confint(model; level = 0.9)
        @assert predict(model, X) == OSRE.predict(model, X)
        @assert all(verb -> getglobal(GLM, verb)(model) == getglobal(OSRE, verb)(model),
            (:coefnames, :coeftable, :nobs, :stderror, :vcov))
        """); stderr))
end
