using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Callboard
{
    /// <summary>
    /// The game's side of one world. Call <see cref="Update"/> every frame. It never blocks, and all handlers run within it.
    /// Use every member from that one thread.
    /// </summary>
    public sealed class World : IDisposable
    {
        readonly Link link;
        readonly Dispatcher dispatcher;

        // Saves, loads and skips wait here for their turn between steps.
        readonly Queue<Action> errands = new Queue<Action>();
        Outbox outbox = new Outbox();
        Task exchange;
        Action onExchanged;
        string epoch;
        double seq;
        double lastEvent;
        bool inSync;

        public World(ITransport transport)
        {
            link = new Link(transport);
            dispatcher = new Dispatcher(report => outbox.Reports.Add(Outbox.Frozen(report)), Complain);
        }

        /// <summary>An embodied NPC's assignment has changed. Its actions have gone to their handlers already.</summary>
        public event Action<Json> Assigned;

        /// <summary>An event of the world's log, in order.</summary>
        public event Action<Json> Happened;

        /// <summary>An ordinary race, such as a report for an action that was over.</summary>
        public event Action<Json> Noticed;

        /// <summary>First contact, or a save has been loaded: set the game's clock to this time.</summary>
        public event Action<double> Resynced;

        /// <summary>A step was refused and its changes dropped, or a handler threw.</summary>
        public event Action<Exception> Failed;

        /// <summary>The world's time at the last reply.</summary>
        public double Time { get; private set; }

        /// <summary>While the world cannot be reached and the client keeps trying: why. Otherwise null.</summary>
        public Exception Trouble => link.Trouble;

        /// <summary>The least game time between two steps that carry no report.</summary>
        public double StepInterval { get; set; } = 0.1;

        /// <summary>The work after which a step ends early. The next one goes on from there.</summary>
        public double StepBudget { get; set; } = 100000;

        /// <summary>Names the game code that plays an action. An action with none fails.</summary>
        public void On(string action, Action<NpcAction> start) => dispatcher.On(action, start);

        /// <summary>Queues any change of the step's <c>changes</c>.</summary>
        public void Change(Json change)
        {
            outbox.Add(change);
            // The service says no more about such an NPC.
            if (TakesAway(change)) dispatcher.Abandon(npc => npc == change.Text("id"));
        }

        public void Move(string id, double x, double y, double z = 0)
        {
            if (!(Math.Abs(x) + Math.Abs(y) + Math.Abs(z) < double.MaxValue)) throw new ArgumentException(id + " has no finite position");
            outbox.Move(id, new[] { x, y, z });
        }

        /// <summary>True as an NPC streams in, and the game plays its actions; false as it streams out.</summary>
        public void SetEmbodied(string npc, bool embodied) => Change(new Json { ["kind"] = "update", ["id"] = npc, ["embodied"] = embodied });

        /// <summary>True while the game has taken an NPC for a quest, a fight or a cutscene.</summary>
        public void SetHeld(string npc, bool held) => Change(new Json { ["kind"] = "update", ["id"] = npc, ["held"] = held });

        public void Emit(string name, Json args = null) => Change(new Json { ["kind"] = "emit", ["name"] = name, ["args"] = args });

        /// <summary>Lets the service play everyone up to a time, as when the player sleeps. Keep calling Update meanwhile; <see cref="Time"/> shows its progress.</summary>
        public Task SkipTo(double time) => Errand<bool>(done => Step(time, true, done));

        /// <summary>The world with all that has been queued so far. Keep calling Update meanwhile.</summary>
        public Task<byte[]> Save()
        {
            errands.Enqueue(() => Step(Time, false, null));
            return Errand<byte[]>(done => Exchange(link.Save(), done.SetResult, done.SetException));
        }

        /// <summary>Replaces the world. Running actions are abandoned, and <see cref="Resynced"/> follows.</summary>
        public Task Load(byte[] save) => Errand<bool>(done => Exchange(link.Load(save), loaded => Resync(done), done.SetException));

        /// <summary>Takes in the last reply if it has come, and sends the next step if none is on its way.</summary>
        /// <param name="time">The game's clock, in seconds.</param>
        public void Update(double time)
        {
            if (exchange != null && exchange.IsCompleted)
            {
                var timeMayJump = !inSync;
                exchange = null;
                onExchanged();
                // This frame's time was read before the game heard of a resync.
                if (timeMayJump) return;
            }
            if (exchange != null) return;
            if (!inSync) Resync(null);
            else if (errands.Count > 0) errands.Dequeue()();
            else if (outbox.Reports.Count > 0 || time >= Time + StepInterval || (time <= Time && outbox.Changes.Count > 0)) Step(time, false, null);
        }

        public void Dispose() => link.Close();

        static bool TakesAway(Json change) => change.Text("kind") == "remove" || Equals(change.Get("embodied"), false);

        Task<T> Errand<T>(Action<TaskCompletionSource<T>> begin)
        {
            var done = new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);
            errands.Enqueue(() => begin(done));
            return done.Task;
        }

        void Exchange<T>(Task<T> task, Action<T> onReply, Action<Exception> onRefusal)
        {
            exchange = task;
            onExchanged = () =>
            {
                if (task.Status == TaskStatus.RanToCompletion) onReply(task.Result);
                else onRefusal(task.Exception?.InnerException ?? new OperationCanceledException());
            };
        }

        void Step(double time, bool skip, TaskCompletionSource<bool> done, bool goesOn = false)
        {
            // What is queued during a skip waits for its end.
            var sent = goesOn ? new Outbox() : outbox;
            if (!goesOn) outbox = new Outbox();
            var step = new Json { ["epoch"] = epoch, ["seq"] = seq + 1, ["time"] = Math.Max(time, Time), ["skip"] = skip };
            // A server abandons a step whose caller has timed out, so none may be long.
            step["budget"] = StepBudget;
            step["changes"] = sent.Changes;
            step["reports"] = sent.Reports;
            Exchange(link.Step(step), reply =>
            {
                Receive(reply);
                if (skip && reply.Number("remaining") > 0) Step(time, true, done, true);
                else done?.SetResult(true);
            }, error =>
            {
                Recover(error, sent);
                done?.SetException(error);
            });
        }

        void Recover(Exception error, Outbox refused)
        {
            var code = (error as ProblemException)?.Code;
            var isStale = code == "wrong_epoch" || code == "wrong_seq";
            // Changes that were not at fault go again, unless the resync finds another epoch.
            if (isStale) outbox.Changes.InsertRange(0, refused.Changes);
            if (isStale || refused.Changes.Count > 0) outbox.Reports.InsertRange(0, refused.Reports);
            inSync = false;
            if (!isStale) Complain(error);
        }

        void Resync(TaskCompletionSource<bool> done)
        {
            inSync = false;
            Exchange(link.Survey(), world =>
            {
                var isNew = world.Text("epoch") != epoch;
                if (isNew && epoch != null)
                {
                    outbox = new Outbox();
                    lastEvent = 0;
                    dispatcher.Abandon(npc => true);
                }
                inSync = true;
                if (isNew) Raise(Resynced, world.Number("time"));
                Receive(world);
                done?.SetResult(true);
            }, error =>
            {
                // A pause, so that a missing world or a wrong token is not asked about every frame.
                Exchange(Task.Delay(1000).ContinueWith(_ => true), _ => { }, Complain);
                Complain(error);
                done?.SetException(error);
            });
        }

        void Receive(Json reply)
        {
            epoch = reply.Text("epoch");
            seq = reply.Number("seq");
            Time = reply.Number("time");
            var leaving = new HashSet<string>(outbox.Changes.Where(TakesAway).Select(change => change.Text("id")));
            foreach (var assignment in reply.Objects("assignments").Where(assignment => !leaving.Contains(assignment.Text("npc"))))
            {
                dispatcher.Apply(assignment);
                Raise(Assigned, assignment);
            }
            // Events fetched beyond one step's reply may come again in the next.
            foreach (var happened in reply.Objects("events").Where(happened => happened.Number("cursor") > lastEvent))
            {
                lastEvent = happened.Number("cursor");
                Raise(Happened, happened);
            }
            foreach (var notice in reply.Objects("notices")) Raise(Noticed, notice);
        }

        void Raise<T>(Action<T> handlers, T value)
        {
            try
            {
                handlers?.Invoke(value);
            }
            catch (Exception error)
            {
                Complain(error);
            }
        }

        void Complain(Exception error) => Failed?.Invoke(error);
    }
}
