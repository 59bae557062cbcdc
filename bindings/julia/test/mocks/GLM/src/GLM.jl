"A stand-in for GLM.jl, which extends and exports the verbs of StatsAPI.jl."
module GLM

import StatsAPI: StatisticalModel, coef, coefnames, coeftable, confint, nobs, predict, stderror, vcov
export coef, coefnames, coeftable, confint, lm, nobs, predict, stderror, vcov

struct LinearModel <: StatisticalModel
    coefficients::Vector{Float64}
end

lm(X, y) = LinearModel(X \ y)
coef(model::LinearModel) = model.coefficients

end
