using Distributed, LinearAlgebra, OSRE, Random, Serialization, Test
using OSRE: coef, coefnames, coeftable, confint, nobs, predict, stderror, vcov

include("support.jl")

const FILES = ["fixtures", "models", "inputs", "lifetime", "progress", "verbs", "sharding", "docs"]

@testset "OSRE" begin
    @testset "$file" for file in (isempty(ARGS) ? FILES : ARGS)
        include("$file.jl")
    end
end
