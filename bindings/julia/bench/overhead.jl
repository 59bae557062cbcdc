# The binding against bare C calls in this process, and the time that it takes to stop. Prints Markdown.

using OSRE, Printf, Random
using OSRE: Lent, Pointer, library

include("../test/support.jl")

for (name, symbol) in (:bare_model => :osre_fit_linear, :bare_table => :screen_gcps)
    @eval function $name(X::Lent, y::Lent, options::Pointer)::Pointer
        out = Ref(C_NULL)
        status = @ccall library.$symbol(
            X::Ref{Lent}, y::Ref{Lent}, options::Pointer, out::Ref{Pointer}, C_NULL::Pointer)::Int32
        return status == 0 ? out[] : error("the bare call failed")
    end
end

function bare_fit(X::Lent, y::Lent, options::Pointer)::Nothing
    model, table = bare_model(X, y, options), Ref(C_NULL)
    @ccall library.osre_model_table(model::Pointer, 0.95::Float64, table::Ref{Pointer}, C_NULL::Pointer)::Int32
    OSRE.free_table(table[])
    @ccall library.osre_model_free(model::Pointer)::Cvoid
end

bare_screen(X::Lent, y::Lent, options::Pointer)::Nothing = OSRE.free_table(bare_table(X, y, options))
bound_fit(X::AbstractMatrix, y::Vector)::Nothing = finalize(fit_linear(X, y; threads = 1).handle)
bound_screen(X::AbstractMatrix, y::Vector)::NamedTuple = screen_gcps(X, y; threads = 1)

function cpu_milliseconds(call::Function)::Float64
    before = @ccall clock()::Clong
    call()
    return (@ccall(clock()::Clong) - before) / 1000
end

"The median CPU time of `bare`, and of what `bound` adds to it, over rounds in the order bare, bound, bound, bare."
function compare(bare::Function, bound::Function)::NTuple{2, Float64}
    # Until Julia collects, it puts every result on fresh pages, which the bare call never pays for.
    GC.gc()
    start, collections = time(), Base.gc_num().pause
    while Base.gc_num().pause < collections + 2 && time() - start < 4
        bound()
    end
    bases, extras, start = Float64[], Float64[], time()
    while length(bases) < 15 || time() - start < 1.5
        a, b, c, d = cpu_milliseconds.((bare, bound, bound, bare))
        push!(bases, (a + d) / 2)
        push!(extras, (b + c - a - d) / 2)
    end
    return map(times -> sort!(times)[cld(end, 2)], (bases, extras))
end

options = @ccall library.osre_options_new()::Pointer
OSRE.set_option(options, "threads", 1, OSRE.unnamed(0))
println("| Julia call | x | C, ms | Julia, ms | Overhead, ms | Overhead | Allocated by Julia, share of x |")
println("|---|---|--:|--:|--:|--:|--:|")
for (name, bare, bound, rows, cols, is_view) in [
    ("fit_linear", bare_fit, bound_fit, 50, 20, false),
    ("fit_linear", bare_fit, bound_fit, 100, 500, false),
    ("fit_linear", bare_fit, bound_fit, 500, 2000, false),
    ("screen_gcps", bare_screen, bound_screen, 50, 20, false),
    ("screen_gcps", bare_screen, bound_screen, 200, 2000, false),
    ("screen_gcps", bare_screen, bound_screen, 1000, 20_000, false),
    ("screen_gcps", bare_screen, bound_screen, 1000, 20_000, true),
]
    X, y = simulate(rows, cols)
    X = is_view ? view(permutedims(X)', rows:-1:1, :) : X
    lent = Lent(X), Lent(y)
    c, extra = compare(() -> bare(lent..., options), () -> bound(X, y))
    share = @allocated(bound(X, y)) / (8 * length(X))
    @printf("| `%s` | %d x %d%s | %.3f | %.3f | %.3f | %.1f%% | %.3f |\n",
        name, rows, cols, is_view ? ", a view" : "", c, c + extra, extra, 100 * extra / c, share)
end
seconds, printed = interrupt_child("fit_linear(X, y; options...)")
printed == "interrupted, usable" || error("SIGINT did not stop the fit: $printed")
@printf("\nSIGINT stopped a fit in %.2f s.\n", seconds)
