@testset "a function hears of progress, and cancels by throwing" begin
    X, y = simulate(60, 100)
    heard = Tuple{String, Float64}[]
    fit_linear(X, y; progress = (stage, fraction) -> push!(heard, (stage, fraction)))
    @test !isempty(heard) && all(report -> 0 <= report[2] <= 1, heard)
    @test_throws DomainError fit_linear(X, y; progress = (_, _) -> throw(DomainError(0)))
end

@testset "the bar waits, draws and is erased" begin
    X, y = simulate(60, 100)
    drawn(call) = mktemp((path, file) -> (redirect_stderr(call, file); flush(file); read(path, String)))
    @test drawn(() -> OSRE.Bar()("nodewise", 0.5)) == ""
    bar = OSRE.Bar(; start = 0)
    text = drawn(() -> (bar("nodewise", 0.5); OSRE.erase(bar)))
    @test contains(text, r"^\r\[={15} {15}\]  50% nodewise\r +\r$")
    @test isequal(coef(fit_linear(X, y; progress = true)), coef(fit_linear(X, y)))
end

@testset "other threads collect garbage and share a model during a fit" begin
    @test readchomp(julia("""
        using OSRE
        X = randn(400, 6000)
        started, stop = Base.Event(), Threads.Atomic{Bool}(false)
        progress(_, _) = (notify(started); stop[] && error("stopped"))
        long = Threads.@spawn fit_linear(X, X[:, 1] + randn(400); preset = :paper, progress)
        wait(started)
        GC.gc()
        model = fit_linear(X[:, 1:50], X[:, 51])
        answers = fetch.([Threads.@spawn OSRE.predict(model, X[:, 1:50]) for _ in 1:8])
        print(istaskdone(long), " ", allequal(answers), " ")
        stop[] = true
        wait(long; throw = false)
        print(long.result.msg)
        """, `--threads=3`)) == "false true stopped"
end

@testset "SIGINT stops a fit and leaves Julia usable" begin
    @test last(interrupt_child("fit_linear(X, y; options...)")) == "interrupted, usable"
end
