# Spreading a fit or a screen over Distributed workers. The library merges the shards.

"Entries of x in a block of a screen, unless the caller says how many shards there are."
const BLOCK_ENTRIES = 2^25

"""
    fit_sharded(fit, X, y; workers = Distributed.workers(), shards, retries = 2, level = 0.95, options...)

The table of `fit(X, y; options...)`, with its `targets` shared among `workers`, each of which gets all of `X`. `fit`
is `fit_linear`, `fit_logistic` or `fit_additive`. A shard that fails is tried `retries` more times, and then its error
is thrown.
"""
function fit_sharded(
    fit::Function, X, y; workers::AbstractVector{<:Integer} = Distributed.workers(), shards::Integer = length(workers),
    retries::Integer = 2, level::Real = DEFAULT_LEVEL, names = nothing, targets = nothing, progress = nothing,
    options...,
)::NamedTuple
    get(options, :prescreen, nothing) === nothing || refuse("option `prescreen` cannot be sharded")
    (design, layout), (response, _) = encode("x", X; names), encode("y", y)
    columns = picked("targets", something(targets, 1:layout.count), layout)
    allunique(columns) || refuse("targets: holds a column twice")
    tables = run_shards(cut(columns, shards), workers, retries, progress) do part
        (fit_shard, fit, design.array, response.array, level, (; options..., layout.names, targets = part))
    end
    return merge_tables(tables)
end

fit_shard(progress::Function, fit::Function, X, y, level::Real, options::NamedTuple)::NamedTuple =
    coeftable(fit(X, y; progress, options...); level)

"""
    screen_sharded(X, Y; workers = Distributed.workers(), shards, retries = 2, options...)

[`screen`](@ref), with blocks of the columns of `X` shared among `workers`. A block is copied only when it is sent, so
`X` may be a memory map. A shard that fails is tried `retries` more times, and then its error is thrown.
"""
function screen_sharded(
    X, Y; workers::AbstractVector{<:Integer} = Distributed.workers(), shards::Union{Nothing, Integer} = nothing,
    retries::Integer = 2, names = nothing, unpenalized = nothing, progress = nothing, options...,
)::NamedTuple
    something(get(options, :iterations, 1), 1) == 1 || refuse("option `iterations` cannot be sharded")
    (design, x_layout), (responses, y_layout) = encode("x", X; names), encode("y", Y)
    given = picked("unpenalized", something(unpenalized, ()), x_layout)
    count = @something shards max(length(workers), cld(length(design.array), BLOCK_ENTRIES))
    tables = run_shards(cut(1:x_layout.count, count), workers, retries, progress) do block
        columns = sort!(union(block, given))
        labels = x_layout.names === nothing ? nothing : [label(x_layout, column) for column in columns]
        settings = (; options..., unpenalized = findall(in(Set(given)), columns))
        (screen_shard, design.array[:, columns], responses.array, block, columns, labels, y_layout, settings)
    end
    return with_names(merge_tables(tables; design.rows, options...), x_layout)
end

"Screens `columns`, which are a block and the unpenalized ones, and reports the block by its numbers in all of x."
function screen_shard(
    progress::Function, X::AbstractMatrix, Y::AbstractVecOrMat, block::AbstractVector{Int}, columns::Vector{Int},
    labels::Union{Nothing, Vector{String}}, y_layout::Layout, options::NamedTuple,
)::NamedTuple
    name(argument, column) = argument == "y" ? label(y_layout, column) : string(something(labels, columns)[column])
    table = run_screen(Lent(X), Lent(lendable(Y)), unnamed(length(columns)), name, (; options..., progress))
    own = findall(in(block), columns)
    return map(values -> values[own], merge(table, (; column = columns)))
end

"At most `count` consecutive parts of nearly equal length. No items make one part, for the library to judge."
function cut(items::AbstractVector{Int}, count::Integer)::Vector
    count >= 1 || refuse("shards: is $count, and there must be at least one shard and one worker")
    parts, total = clamp(length(items), 1, count), length(items)
    return [items[(total * (part - 1) ÷ parts + 1):(total * part ÷ parts)] for part in 1:parts]
end

"""
The table of every part. `job(part)` is a function and its arguments, to run on a worker.

`pmap` is of no use here: it can wait for ever on a pool whose last worker has died, and leaves shards running after
an error.
"""
function run_shards(job::Function, parts::Vector, workers::AbstractVector, retries::Integer, progress)::Vector
    retries >= 0 || refuse("retries: is $retries, and must be 0 or more")
    tables, failures = Vector{NamedTuple}(undef, length(parts)), zeros(Int, length(parts))
    waiting, idle = collect(eachindex(parts)), unique(workers)
    running, outcomes = Dict{Int, Distributed.Future}(), Channel{Tuple{Int, Int, Any}}(Inf)
    report, done = reporter(progress), 0
    try
        while done < length(parts)
            filter!(in(Distributed.procs()), idle)
            while !isempty(waiting) && !isempty(idle)
                let shard = popfirst!(waiting), worker = popfirst!(idle)
                    stop = running[worker] = Distributed.Future(worker)
                    @async put!(outcomes, (shard, worker, attempt(() -> job(parts[shard]), worker, stop)))
                end
            end
            isempty(running) && error("no worker is left, and $(length(waiting)) shards are not done")
            shard, worker, outcome = take!(outcomes)
            if outcome isa NamedTuple
                tables[shard], done = outcome, done + 1
                report === nothing || report("shards", done / length(parts))
            else
                cause = outcome isa Distributed.RemoteException ? outcome.captured.ex : outcome
                cause isa Union{ArgumentError, InterruptException} && throw(cause)
                (failures[shard] += 1) > retries && throw(outcome)
                push!(waiting, shard)
            end
            delete!(running, worker)
            outcome isa Union{Distributed.ProcessExitedException, Base.IOError} || push!(idle, worker)
        end
    finally
        foreach(stop -> @async(put!(stop, nothing)), values(running))
        report isa Bar && erase(report)
    end
    return tables
end

"The table of one shard, or the exception that it ended in."
function attempt(job::Function, worker::Integer, stop::Distributed.Future)
    try
        Distributed.remotecall_wait(Base.require, worker, Base.PkgId(OSRE))
        return Distributed.remotecall_fetch(run_until, worker, stop, job()...)
    catch thrown
        return thrown
    end
end

function run_until(stop::Distributed.Future, work::Function, arguments...)::NamedTuple
    # Yielding lets the worker read the message that sets `stop`.
    return work((_, _) -> (yield(); isready(stop) && throw(InterruptException())), arguments...)
end
