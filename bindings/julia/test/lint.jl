# The checks that the standard library offers.

using OSRE, Test

@testset "lint" begin
    @test isempty(detect_ambiguities(OSRE))
    @test isempty(detect_unbound_args(OSRE))
    @test isempty(Docs.undocumented_names(OSRE))
    for (folder, _, files) in walkdir(pkgdir(OSRE)), file in filter(endswith(".jl"), files)
        lines = readlines(joinpath(folder, file))
        @test isempty(["$file:$at" for (at, line) in enumerate(lines) if length(line) > 120 || endswith(line, ' ')])
    end
end
