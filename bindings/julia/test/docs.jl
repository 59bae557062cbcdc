# Runs the Julia blocks of each page in order, in a new Julia. Install lines are left to test/install.jl.

@testset "$page" for page in ["docs/julia.md", "README.md"]
    blocks = [block[1] for block in eachmatch(r"^```julia\n(.*?)^```"ms, read(joinpath(ROOT, page), String))]
    code = join(filter(!contains("<repository URL>"), blocks))
    @test !isempty(code) && mktempdir(folder -> success(pipeline(Cmd(julia(code); dir = folder); stderr)))
end
