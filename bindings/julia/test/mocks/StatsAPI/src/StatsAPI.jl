"A stand-in with the identity of StatsAPI.jl, which declares these verbs and exports nothing."
module StatsAPI

abstract type StatisticalModel end

for verb in (:coef, :coefnames, :coeftable, :confint, :nobs, :predict, :stderror, :vcov)
    @eval function $verb end
end

end
