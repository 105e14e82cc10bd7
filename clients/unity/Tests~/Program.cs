using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Callboard;

/// <summary>Plays the client against the real server and the C library. The arguments are the server's path and the village's.</summary>
static class Program
{
    const string Npc = "Žofie \"Z\"";
    const string Content = @"
attributes:
  bows: {type: number}
actions:
  bow: {params: [depth], duration: 5s}
tasks:
  bow:
    run:
      sequence:
        - do: bow(0.5)
        - set: [self.bows += 1, emit(""bowed"")]
schedules:
  always: {entries: [{from: '00:00', to: '24:00', tasks: [bow]}]}
entities:
  - {id: 'Žofie ""Z""', embodied: true, schedules: [always], pos: [0, 0]}
";

    static void Main(string[] args)
    {
        // A decimal comma must not reach the JSON.
        CultureInfo.DefaultThreadCurrentCulture = Thread.CurrentThread.CurrentCulture = new CultureInfo("de-DE");
        using (var server = new Server(args[0]))
        {
            Play("the C library", new NativeTransport(1), () => { });
            Play("HTTP, with lost messages and a restart", new Lossy(Created(server.Address, "lossy")), server.Restart);
            Created(server.Address, "far away").Dispose();
            Play("HTTP, by a dead node and a redirect", new HttpTransport("far away", new[] { Redirecting(server.Address), Server.Unused() }), () => { });
            Protocol.Requests(Created(server.Address, "requests"), new HttpTransport("requests", new[] { server.Address }, null, 5));
            Protocol.Streaming(server, () => Created(server.Address, "shared"));
        }
        Protocol.Console(args[1]);
        using (var server = new Server(args[0], "--load " + args[1]))
        {
            BridgeTest.Play(server.Address);
        }
    }

    static HttpTransport Created(string address, string id)
    {
        var transport = new HttpTransport(id, new[] { address });
        transport.Create(1).Wait();
        transport.Create(1).Wait();
        return transport;
    }

    static string Redirecting(string owner)
    {
        var address = Server.Unused();
        var listener = new HttpListener { Prefixes = { address + "/" } };
        listener.Start();
        Task.Run(async () =>
        {
            for (var first = true; ; first = false)
            {
                var context = await listener.GetContextAsync();
                var isDocument = context.Request.RawUrl == "/openapi.json";
                // The second node is dead, so one refusal here takes the client there and back.
                context.Response.StatusCode = isDocument ? (first ? 503 : 200) : 307;
                context.Response.RedirectLocation = isDocument ? null : owner + context.Request.RawUrl;
                context.Request.InputStream.CopyTo(Stream.Null);
                context.Response.Close(isDocument ? new WebClient().DownloadData(owner + "/openapi.json") : new byte[0], true);
            }
        });
        return address;
    }

    public static void Require(bool holds, string what)
    {
        if (!holds) throw new Exception("expected " + what);
    }

    static void Play(string title, ITransport transport, Action upset)
    {
        var actions = new List<NpcAction>();
        var failures = new List<Exception>();
        double clock = 0, bowed = 0, resyncs = 0, innocent = 0;
        using (var world = new World(transport))
        {
            Action<string, Func<bool>> until = (what, holds) =>
            {
                for (var waited = Stopwatch.StartNew(); !holds(); Thread.Sleep(1))
                {
                    Require(waited.Elapsed.TotalSeconds < 120, what + "; " + world.Trouble + string.Concat(failures));
                    world.Update(clock += 0.002);
                }
            };
            Func<Json> entity = () => (transport as Lossy)?.Inner.Call("get_entity", new Json { ["id"] = Npc }).Result
                ?? transport.Call("get_entity", new Json { ["id"] = Npc }).Result;
            world.On("bow", actions.Add);
            world.Happened += happened => bowed += happened.Text("name") == "bowed" ? 1 : 0;
            world.Happened += happened => innocent += happened.Text("name") == "innocent" ? 1 : 0;
            world.Failed += failures.Add;
            world.Resynced += time => { clock = time; resyncs++; };
            until("first contact", () => resyncs == 1);
            transport.PostContent("bows.yaml", Encoding.UTF8.GetBytes(Content)).Wait();

            for (var count = 1; count <= 20; count++)
            {
                until("an order", () => actions.Count == count);
                world.Move(Npc, count + 0.25, 2);
                actions.Last().Succeeded();
                actions.Last().Failed();
                if (count == 10) upset();
            }
            until("every bow to count", () => bowed == 20 && actions.Count == 21);
            Require(actions.Select(action => action.Id).Distinct().Count() == 21 && actions[0].Args.Number("depth") == 0.5, "each order once");
            Require(entity().Object("attrs").Number("bows") == 20 && entity().ToString().Contains("[20.25,2]"), "each step to apply once");

            var saving = world.Save();
            until("a save", () => saving.IsCompleted);
            var savedAt = world.Time;

            var cancels = 0;
            actions.Last().OnCancel = () => cancels++;
            world.SetHeld(Npc, true);
            until("a cancel", () => cancels == 1);
            Require(!actions.Last().IsOver, "the service to wait for the game's word");
            actions.Last().Cancelled();
            world.SetHeld(Npc, false);
            until("work again", () => actions.Count == 22);

            world.Change(new Json { ["kind"] = "update", ["id"] = Npc, ["attrs"] = new Json { ["bwos"] = 1 } });
            actions.Last().Succeeded();
            world.Emit("innocent");
            until("all but the mistake to outlive a refused step", () => bowed == 21 && innocent == 1);
            Require(failures.Single().Message.Contains("bows"), "one refusal with a suggestion");

            var skipping = world.SkipTo(clock += 7200);
            until("two hours' sleep", () => skipping.IsCompleted);
            Require(bowed > 1400 && bowed == entity().Object("attrs").Number("bows"), "every event of a long step, once");

            // First a load behind the client's back, then its own.
            foreach (var load in new Func<Task>[] { () => transport.Load(saving.Result), () => world.Load(saving.Result) })
            {
                var before = actions.Last();
                var expected = resyncs + 1;
                var loading = load();
                until("a resync", () => resyncs == expected && loading.IsCompleted && actions.Last() != before);
                Require(before.IsOver && clock >= savedAt && clock < 3600, "old actions to stop, and the clock to go back");
            }
            bowed = 0;
            actions.Last().Succeeded();
            until("play to go on", () => bowed == 1);
            Require(entity().Object("attrs").Number("bows") == 21 && failures.Count == 1, "the loaded world to count on from 20");
        }
        Console.WriteLine("ok: " + title);
    }
}

/// <summary>Loses every third step on its way there, and every third on its way back.</summary>
sealed class Lossy : ITransport
{
    int steps;

    public Lossy(ITransport inner)
    {
        Inner = inner;
    }

    public ITransport Inner { get; }

    public async Task<Json> Call(string name, Json request)
    {
        var fate = name == "step" ? steps++ % 3 : 2;
        var reply = fate == 0 ? null : await Inner.Call(name, request);
        return fate == 2 ? reply : throw new IOException("lost");
    }

    public Task<Json> PostContent(string fileName, byte[] content) => Inner.PostContent(fileName, content);

    public Task<byte[]> Save() => Inner.Save();

    public Task Load(byte[] save) => Inner.Load(save);

    public void Dispose() => Inner.Dispose();
}

/// <summary>The server as a game's child process.</summary>
sealed class Server : IDisposable
{
    readonly string binary;
    readonly string flags;
    readonly string folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), Path.GetRandomFileName())).FullName;
    Process process;

    public Server(string binary, string flags = "")
    {
        this.flags = flags;
        this.binary = Path.GetFullPath(binary);
        Start("127.0.0.1:0");
    }

    public string Address { get; private set; }

    /// <summary>An address on which nothing listens.</summary>
    public static string Unused()
    {
        var probe = new TcpListener(IPAddress.Loopback, 0);
        probe.Start();
        var address = "http://" + probe.LocalEndpoint;
        probe.Stop();
        return address;
    }

    public void Restart() => Restart(files => { });

    /// <summary>Does something to the server's folder while it is down.</summary>
    public void Restart(Action<string> meanwhile)
    {
        Kill();
        meanwhile(folder);
        Start(new Uri(Address).Authority);
    }

    public void Dispose()
    {
        Kill();
        Directory.Delete(folder, true);
    }

    void Start(string listen)
    {
        process = Process.Start(new ProcessStartInfo(binary, $"serve --exit-with-parent --listen {listen} {flags}")
        {
            WorkingDirectory = folder,
            UseShellExecute = false,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        });
        Address = process.StandardOutput.ReadLine().Split(' ').Last();
    }

    void Kill()
    {
        process.Kill();
        process.WaitForExit();
    }
}
