using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Text;
using System.Threading;
using Callboard;

/// <summary>Streaming, jumps of the world's time, and requests other than steps.</summary>
static class Protocol
{
    static readonly byte[] Content = Encoding.UTF8.GetBytes(@"
actions: {preach: {duration: 20h}, juggle: {}}
tasks: {preach: {run: {do: preach()}}, juggle: {run: [{set: 'emit(""tried"")'}, {do: juggle()}]}}
schedules:
  preaching: {entries: [{from: '00:00', to: '24:00', tasks: [preach]}]}
  juggling: {entries: [{from: '00:00', to: '24:00', tasks: [juggle]}]}
entities:
  - {id: ada, pos: [1, 2], schedules: [preaching]}
  - {id: fool, pos: [500, 0], schedules: [juggling], held: true}
  - {id: cave, kind: place, pos: [5, 0]}
");

    public static void Until(string what, Action frame, Func<bool> holds)
    {
        for (var waited = Stopwatch.StartNew(); !holds(); Thread.Sleep(1))
        {
            Program.Require(waited.Elapsed.TotalSeconds < 120, what);
            frame();
        }
    }

    public static void Requests(HttpTransport world, HttpTransport impatient)
    {
        var content = Json.Parse(@"{""entities"": [{""id"": ""ada"", ""pos"": [1, 2]}]}");
        world.Call("post_content", content).Wait();
        var step = Json.Parse(@"{""changes"": [{""kind"": ""update"", ""id"": ""ada"", ""pos"": [9, 9]}], ""idempotency_key"": ""once""}");
        Program.Require(world.Call("step", step).Result.ToString() == world.Call("step", step).Result.ToString(), "a key to be a header");
        content["reset"] = true;
        world.Call("post_content", content).Wait();
        Program.Require(world.Call("get_entity", new Json { ["id"] = "ada" }).Result.Position("pos")[0] == 1, "`reset` to be in the query");
        var poll = impatient.Call("list_events", new Json { ["wait"] = 6, ["name"] = new[] { "a", "b" } });
        Program.Require(!poll.Result.Objects("events").Any(), "a long poll to outlast the time-out");
        System.Console.WriteLine("ok: requests");
    }

    public static void Streaming(Server server, Func<HttpTransport> connect)
    {
        var director = connect();
        director.PostContent("a.yaml", Content).Wait();
        director.Call("step", new Json { ["time"] = 600 }).Wait();
        var host = new Game(new World(connect()) { Interests = new[] { new Interest(0, 0, 0, 30) } });
        var guest = new Game(new World(connect()) { Client = "guest", KeepsTime = false, Interests = host.World.Interests });
        Action frame = () => { host.Frame(); guest.Frame(); };
        Until("both games to have a body", frame, () => host.Actions.Count == 1 && guest.Actions.Count == 1);
        Program.Require(host.Actions[0].Duration == 72000 && host.Actions[0].Elapsed == 600 && host.Bodies["ada"][1] == 2, "a sermon under way");
        guest.World.Interests = new Interest[0];
        Until("the guest to leave", frame, () => guest.Bodies.Count == 0);
        Program.Require(guest.Actions[0].IsOver && !host.Actions[0].IsOver, "the host to keep its body");
        guest.World.Dispose();

        director.Call("edit", new Json { ["effects"] = new[] { "move(entity('ada'), entity('cave'))" } }).Wait();
        Until("a director's move", () => { host.World.Move("ada", host.Bodies["ada"][0], 2); host.Frame(); }, () => host.Bodies["ada"][0] == 5);

        host.Settle();
        director.Call("skip_clock", new Json { ["dt"] = "1h" }).Wait();
        host.World.Emit("ahead");
        Until("a change to outlive a skip", host.Frame, () => host.Heard.Contains("ahead") && host.Clock > 4200);

        // A failover that has lost the latest steps keeps the epoch, and gives cursors out again.
        host.Settle();
        var older = new Dictionary<string, byte[]>();
        server.Restart(folder => older = Directory.GetFiles(folder).ToDictionary(file => file, File.ReadAllBytes));
        host.World.Emit("lost");
        var skipping = host.World.SkipTo(host.Clock = 9000);
        Until("a skip", host.Frame, () => skipping.IsCompleted && host.Heard.Contains("lost"));
        host.Settle();
        server.Restart(folder => older.ToList().ForEach(file => File.WriteAllBytes(file.Key, file.Value)));
        host.World.Emit("back");
        Until("a change and its event to outlive a failover", host.Frame, () => host.Heard.Contains("back") && host.Clock < 9000);
        Program.Require(host.Heard.SequenceEqual(new[] { "ahead", "lost", "back" }) && host.Failures.Count == 0, "each event once");

        host.World.SetHeld("fool", false);
        host.World.SetEmbodied("fool", true);
        Until("an action with no handler to fail often", host.Frame, () => host.Heard.Count(name => name == "tried") > 3);
        Program.Require(host.Failures.Single().Message.Contains("juggle"), "one complaint");

        director.Call("set_clock", new Json { ["rate"] = 600 }).Wait();
        var then = host.World.Time;
        Until("the server's time", host.Frame, () => !host.World.KeepsTime && host.World.Time > then + 120);
        Program.Require((host.Failures.Skip(1).Single() as ProblemException)?.Code == "clock_running", "to be told of the clock");
        host.World.Dispose();
        System.Console.WriteLine("ok: streaming, two games, and jumps of time");
    }

    public static void Console(string village)
    {
        var files = Directory.GetFiles(village, "*", SearchOption.AllDirectories);
        using (var world = new NativeTransport(1))
        using (var console = new ConsoleServer(world))
        {
            world.MergeFiles(files.ToDictionary(file => "village" + file.Substring(village.Length), File.ReadAllBytes)).Wait();
            var browser = new WebClient();
            Program.Require(browser.DownloadString(console.Url).Contains("main.js"), "the console's page");
            Program.Require(browser.DownloadString(console.Url + "/v1/worlds/game/map").Contains("greta"), "the village's map");
        }
        System.Console.WriteLine("ok: a folder and the console in process");
    }

    sealed class Game
    {
        public readonly Dictionary<string, double[]> Bodies = new Dictionary<string, double[]>();
        public readonly List<NpcAction> Actions = new List<NpcAction>();
        public readonly List<string> Heard = new List<string>();
        public readonly List<Exception> Failures = new List<Exception>();
        public readonly World World;
        public double Clock;

        public Game(World world)
        {
            World = world;
            world.On("preach", Actions.Add);
            world.Entered += (npc, pos) => Bodies[npc] = pos;
            world.Left += npc => Bodies.Remove(npc);
            world.Happened += happened => Heard.Add(happened.Text("name"));
            world.Resynced += time => Clock = time;
            world.Failed += Failures.Add;
        }

        public void Frame() => World.Update(Clock += 0.01);

        /// <summary>Leaves no step on its way.</summary>
        public void Settle()
        {
            var saving = World.Save();
            Until("a save", () => World.Update(Clock), () => saving.IsCompleted);
        }
    }
}
