# Loading the library, calling it, and turning its errors into Julia's.

const ABI_VERSION = 2
const ERROR_MEMORY, ERROR_CANCELLED, ERROR_INTERNAL = 6, 7, 8
const Pointer = Ptr{Cvoid}

library::String = ""

function __init__()
    built = joinpath(dirname(@__DIR__), "deps", (Sys.iswindows() ? "osre." : "libosre.") * dlext)
    global library = get(ENV, "OSRE_LIBRARY", built)
    isfile(library) || error("OSRE: there is no library at $library; run `import Pkg; Pkg.build(\"OSRE\")`")
    found = @ccall library.osre_abi_version()::Int32
    found >= ABI_VERSION || error("OSRE: needs interface version $ABI_VERSION, and $library has $found")
    return nothing
end

"""
    OSRE.version()

The release of the library that is loaded.
"""
version()::VersionNumber = VersionNumber(unsafe_string(@ccall library.osre_version()::Cstring))

refuse(message::String) = throw(ArgumentError(message))

"A user's value as an error shows it."
function shown(value)::String
    text = repr(value; context = :limit => true)
    return length(text) > 40 ? first(text, 39) * "…" : text
end

"How an error speaks of a column of an argument, unless the caller knows its name."
unlabelled(argument::String, column::Int)::String = string(column)

"The exception for an error handle, which is freed. `label(argument, column)` names the column at fault."
function exception(error::Pointer, @nospecialize(label))::Exception
    code = @ccall library.osre_error_code(error::Pointer)::Int32
    message = unsafe_string(@ccall library.osre_error_message_from_one(error::Pointer)::Cstring)
    argument = unsafe_string(@ccall library.osre_error_argument(error::Pointer)::Cstring)
    row = 1 + @ccall library.osre_error_row(error::Pointer)::Int64
    column = 1 + @ccall library.osre_error_column(error::Pointer)::Int64
    @ccall library.osre_error_free(error::Pointer)::Cvoid
    code == ERROR_MEMORY && return OutOfMemoryError()
    code == ERROR_CANCELLED && return InterruptException()
    code == ERROR_INTERNAL && return ErrorException(message)
    column == 0 && return ArgumentError(message)
    place = row == 0 ? "$argument, column " : "$argument, row $row, column "
    return ArgumentError(replace(message, "$place$column:" => "$place$(label(argument, Int(column))):"; count = 1))
end

"""
    @checked label f(arguments...)

Calls `f` of the library with the error argument added, and throws if it fails. Other threads may collect garbage
meanwhile.
"""
macro checked(label, call::Expr)
    name, arguments, error = call.args[1], call.args[2:end], gensym(:error)
    return esc(quote
        local $error = Ref(C_NULL)
        @ccall(gc_safe = true, library.$name($(arguments...), $error::Ref{Pointer})::Int32) == 0 ||
            throw(exception($error[], $label))
    end)
end

"""
    @produce take label f(arguments...)

`@checked` for a function that makes a handle, which goes to `take`. Interrupts wait for the progress callback, or
until `take` owns the handle, since an exception must not cross the library's frames.
"""
macro produce(take, label, call::Expr)
    out = gensym(:out)
    return esc(quote
        disable_sigint() do
            local $out = Ref(C_NULL)
            @checked $label $(Expr(:call, call.args..., :($out::Ref{Pointer})))
            $take($out[])
        end
    end)
end
