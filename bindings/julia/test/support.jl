const ROOT = normpath(@__DIR__, "..", "..", "..")

function simulate(rows, cols; seed = 1)
    generator = Xoshiro(seed)
    X = randn(generator, rows, cols)
    return X, 2X[:, 1] - X[:, 2] + randn(generator, rows)
end

agree(a, b) = length(a) == length(b) && all(@. isequal(a, b) || isapprox(a, b; rtol = 1e-8, atol = 1e-300))
agree(a::AbstractVector{String}, b) = a == b
agree(a::NamedTuple, b::NamedTuple) = keys(a) == keys(b) && all(name -> agree(a[name], b[name]), keys(a))

"The message of the `ArgumentError` that `call` throws."
function refusal(call)
    try
        call()
    catch thrown
        thrown isa ArgumentError ? (return thrown.msg) : rethrow()
    end
    return "nothing was thrown"
end

"A new Julia that runs `code` in this environment."
julia(code, flags = ``) = `$(Base.julia_cmd()) --startup-file=no --project=$(Base.active_project()) $flags -e $code`

"""
Sends SIGINT to a Julia that is in `job`, which has `X`, `y` and `options` and runs for minutes. Returns the seconds
until it caught the interrupt, and what it printed then, after running a small `job` again.
"""
function interrupt_child(job; setup = "")
    child = open(julia("""
        using OSRE
        $setup
        Base.exit_on_sigint(false)
        job(X, y = X[:, 1] + randn(size(X, 1)), options = (; preset = :paper)) = $job
        job(randn(30, 5))
        X = randn(400, 6000)
        try
            println("started")
            job(X)
        catch thrown
            println(time())
            print(thrown isa InterruptException ? "interrupted" : thrown)
        end
        job(randn(30, 5))
        print(", usable")
        """))
    readline(child) == "started" || error("the child did not start")
    sleep(2)
    sent = time()
    kill(child, Base.SIGINT)
    return parse(Float64, readline(child)) - sent, read(child, String)
end
