"Makes the verbs of GLM.jl and StatsBase.jl take OSRE's models, and OSRE's verbs take theirs."
module OSREStatsAPIExt

import OSRE
import StatsAPI

for verb in (:coef, :coefnames, :coeftable, :confint, :nobs, :predict, :stderror, :vcov)
    @eval StatsAPI.$verb(model::OSRE.Model, arguments...; keywords...) = OSRE.$verb(model, arguments...; keywords...)
    @eval OSRE.$verb(model::StatsAPI.StatisticalModel, arguments...; keywords...) =
        StatsAPI.$verb(model, arguments...; keywords...)
end

end
