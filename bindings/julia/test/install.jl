# Installs the package in empty depots outside the checkout, from the archive in ARGS[1] and from a git URL of the
# checkout's last commit, and runs the first example of docs/julia.md in each.

using Test

const ROOT = normpath(@__DIR__, "..", "..", "..")
const EXAMPLE = first(block[1] for block in eachmatch(r"^```julia\n(.*?)^```"ms, read("$ROOT/docs/julia.md", String))
                      if !contains(block[1], "<repository URL>"))

function run_after(install, folder)
    # Pkg downloads a registry unless it finds one, and this package needs none.
    registry = mkpath(joinpath(folder, "depot", "registries", "Empty"))
    write(joinpath(registry, "Registry.toml"), "name = \"Empty\"\nuuid = \"$(Base.UUID(1))\"\n[packages]\n")
    julia(code) = Cmd(`$(Base.julia_cmd()) --startup-file=no --project=project -e $code`; dir = folder)
    return withenv("JULIA_DEPOT_PATH" => "$folder/depot:", "JULIA_PKG_OFFLINE" => "true", "OSRE_LIBRARY" => nothing) do
        run(julia("import Pkg; $install"))
        read(julia("$EXAMPLE\ndisplay(model)"), String)
    end
end

@testset "install" begin
    mktempdir() do folder
        run(`tar -xzf $(abspath(ARGS[1])) -C $folder`)
        @test contains(run_after("Pkg.develop(path = \"OSRE\")", folder), "OSRE linear model")
    end
    mktempdir() do folder
        run(`git clone --quiet $ROOT $folder/origin`)
        # Pkg cannot clone a detached HEAD.
        run(`git -C $folder/origin checkout --quiet -B installed`)
        install = "Pkg.add(url = $(repr("file://$folder/origin")), subdir = \"bindings/julia\")"
        @test contains(run_after(install, folder), "OSRE linear model")
    end
end
