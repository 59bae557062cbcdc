"""
Confidence intervals, p-values and screening when predictors outnumber rows.

Start with [`fit_linear`](@ref) or [`screen_gcps`](@ref). The verbs that GLM.jl also has (`coef`, `stderror`,
`confint`, `coeftable`, `coefnames`, `vcov`, `nobs`, `predict`) are not exported: write `using OSRE: coef`, or
load GLM.jl or StatsBase.jl, whose verbs then take these models too.
"""
module OSRE

using Distributed: Distributed
using Libdl: dlext
using LinearAlgebra: Adjoint, Transpose

export fit_linear, fit_logistic, fit_additive, refit, screen, screen_gcps
export contrasts, curve, diagnostics, explained_variance, group_tests, initial_fit, mean_response
export simultaneous, squared_norm
export fit_sharded, screen_sharded, merge_tables, print_table, top
public Model, coef, coefnames, coeftable, confint, nobs, predict, stderror, vcov, version

include("library.jl")
include("matrix.jl")
include("columns.jl")
include("data.jl")
include("progress.jl")
include("options.jl")
include("tables.jl")
include("handle.jl")
include("models.jl")
include("queries.jl")
include("screening.jl")
include("sharding.jl")

for main in (fit_linear, fit_logistic, fit_additive, screen, screen_gcps)
    precompile(main, (Matrix{Float64}, Vector{Float64}))
end
precompile(Tuple{Bar, String, Float64})
precompile(erase, (Bar,))

end
