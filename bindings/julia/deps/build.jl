# Builds the library with cargo, outside this package, and copies it here.
#
# `Pkg.add` installs only bindings/julia. The crate then comes from the clone that Pkg keeps: from the newest commit,
# on the revision that was asked for, in which bindings/julia is exactly this package.

import LibGit2
import Pkg
using Libdl: dlext

const PACKAGE = dirname(@__DIR__)
const SUBDIR = "bindings/julia"

"The tree of the newest commit up to `revision` whose package has this hash, or `nothing`."
function matching_tree(repo::LibGit2.GitRepo, revision::String, hash::LibGit2.GitHash)::Union{Nothing, LibGit2.GitTree}
    found = Pkg.Types.get_object_or_branch(repo, revision)
    found === nothing && return nothing
    walker = LibGit2.GitRevWalker(repo)
    sort!(walker; by = LibGit2.Consts.SORT_TOPOLOGICAL)
    LibGit2.push!(walker, LibGit2.GitHash(LibGit2.peel(LibGit2.GitCommit, first(found))))
    for commit in walker
        tree = LibGit2.peel(LibGit2.GitTree, LibGit2.GitCommit(repo, commit))
        haskey(tree, SUBDIR) && LibGit2.GitHash(tree[SUBDIR]) == hash && return tree
    end
    return nothing
end

"The folder of the crate: the checkout around a developed package, or a new copy in `scratch`."
function crate(scratch::String)::String
    package = Pkg.dependencies()[Base.UUID(Pkg.TOML.parsefile(joinpath(PACKAGE, "Project.toml"))["uuid"])]
    package.is_tracking_repo || return dirname(dirname(PACKAGE))
    # Pkg records a local source relative to a project that a build cannot see, so the clone is known by its content.
    clones = readdir(joinpath(first(DEPOT_PATH), "clones"); join = true)
    for clone in sort!(clones; by = !=(Pkg.Types.add_repo_cache_path(package.git_source)))
        isfile(joinpath(clone, "HEAD")) || continue
        repo = LibGit2.GitRepo(clone)
        tree = matching_tree(repo, package.git_revision, LibGit2.GitHash(package.tree_hash))
        tree === nothing && continue
        Pkg.GitTools.checkout_tree_to_path(repo, tree, scratch)
        return scratch
    end
    error("no commit of $(package.git_source) on $(package.git_revision) holds this version of OSRE; add it again")
end

Sys.which("cargo") === nothing && error("OSRE is built with Rust, and `cargo` is not on the PATH")
mktempdir() do scratch
    manifest = joinpath(crate(mkdir(joinpath(scratch, "source"))), "Cargo.toml")
    target = get(ENV, "CARGO_TARGET_DIR", joinpath(scratch, "target"))
    run(`cargo build --release --locked --lib --manifest-path $manifest --target-dir $target`)
    name = (Sys.iswindows() ? "osre." : "libosre.") * dlext
    cp(joinpath(target, "release", name), joinpath(@__DIR__, name); force = true)
end
