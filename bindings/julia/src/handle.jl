# Owning a model of the library.

"The one owner of a model. `deserialize` gives it a null pointer, which is never passed on."
mutable struct Handle
    @atomic pointer::Pointer
    const bytes::Int
end

const SPARE_BYTES = 2^29
const held_bytes = Threads.Atomic{Int}(0)
const collect_at_bytes = Threads.Atomic{Int}(SPARE_BYTES)

"A function that takes ownership of a model with about this many entries in x."
function owner(entries::Integer)::Function
    bytes = 2 * sizeof(Float64) * Int(entries)
    return function (pointer::Pointer)
        Threads.atomic_add!(held_bytes, bytes)
        return finalizer(release, Handle(pointer, bytes))
    end
end

function release(handle::Handle)::Nothing
    Threads.atomic_sub!(held_bytes, handle.bytes)
    return @ccall library.osre_model_free((@atomicswap handle.pointer = C_NULL)::Pointer)::Cvoid
end

"The collector cannot see the library's memory, so a loop of fits has to ask it for the models that were dropped."
function collect_dropped_models()::Nothing
    held_bytes[] > collect_at_bytes[] || return
    GC.gc(false)
    held_bytes[] > collect_at_bytes[] && GC.gc(true)
    collect_at_bytes[] = 2 * held_bytes[] + SPARE_BYTES
    return
end

function Base.unsafe_convert(::Type{Pointer}, handle::Handle)::Pointer
    pointer = @atomic handle.pointer
    pointer == C_NULL || return pointer
    refuse("model: was restored from a file or another process, and keeps only its table at level $DEFAULT_LEVEL " *
           "and its diagnostics; fit it again to ask this")
end

# A model is immutable, so its copies share it.
Base.deepcopy_internal(handle::Handle, ::IdDict)::Handle = handle
