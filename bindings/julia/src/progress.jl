# The progress callback: the one place where a long call takes an interrupt, and draws its bar.

const SECONDS_BEFORE_BAR = 1.0
const BAR_WIDTH = 30

"A bar on `stderr` that appears once a call has proved long."
@kwdef mutable struct Bar
    const start::Float64 = time()
    line::String = ""
end

function (bar::Bar)(stage::String, fraction::Float64)::Nothing
    time() - bar.start < SECONDS_BEFORE_BAR && return
    filled = rpad('='^floor(Int, fraction * BAR_WIDTH), BAR_WIDTH)
    line = "[$filled] $(lpad(floor(Int, 100fraction), 3))% $stage"
    line == bar.line || print(stderr, '\r' * rpad(line, length(bar.line)))
    bar.line = line
    return
end

erase(bar::Bar)::Nothing = isempty(bar.line) ? nothing : print(stderr, '\r' * ' '^length(bar.line) * '\r')

"What the keyword `progress` asks for: a bar, the user's function, or `nothing`."
function reporter(@nospecialize(progress))::Union{Nothing, Bar, Function}
    progress = @something progress isinteractive() && stderr isa Base.TTY
    progress isa Union{Bool, Function} || refuse("progress: must be true, false or a function of stage and fraction")
    return progress === true ? Bar() : progress === false ? nothing : progress
end

"Who hears of a call's progress, and what was thrown while they did."
mutable struct Watcher
    const report::Any
    thrown::Any
end

function on_progress(stage::Cstring, fraction::Float64, watcher::Watcher)::Int32
    try
        reenable_sigint() do
            watcher.report === nothing || watcher.report(unsafe_string(stage), fraction)
        end
        return 0
    catch thrown
        watcher.thrown = thrown
        return 1
    end
end

"Runs `call()` with a callback set on `options`, and rethrows whatever made the callback cancel it."
function watching(@nospecialize(call), options::Pointer, @nospecialize(progress))
    watcher = Watcher(reporter(progress), nothing)
    callback = @cfunction(on_progress, Int32, (Cstring, Float64, Ref{Watcher}))
    @checked unlabelled osre_options_set_progress(options::Pointer, callback::Pointer, watcher::Ref{Watcher})
    # A report may yield, and the library's frames must resume on the thread that they began on.
    task = current_task()
    was_sticky, task.sticky = task.sticky, true
    try
        return GC.@preserve watcher call()
    catch
        watcher.thrown === nothing ? rethrow() : rethrow(watcher.thrown)
    finally
        task.sticky = was_sticky
        watcher.report isa Bar && erase(watcher.report)
    end
end
