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
        readonly LinkedList<Action> errands = new LinkedList<Action>();
        Outbox outbox = new Outbox();
        Task exchange;
        Action onExchanged;
        string epoch;
        double seq;
        double lastSent;
        bool inSync;

        // The world's time is ahead of the game's, so the next step takes it.
        bool isBehind;

        public World(ITransport transport)
        {
            link = new Link(transport);
            dispatcher = new Dispatcher(report => outbox.Reports.Add(Outbox.Frozen(report)), Complain);
        }

        /// <summary>Something else has embodied an NPC or put it somewhere: its id, and x, y and z or null. Make or move its body.</summary>
        public event Action<string, double[]> Entered;

        /// <summary>Something else has released or removed an NPC. Its actions have been stopped. Take its body away.</summary>
        public event Action<string> Left;

        /// <summary>An embodied NPC's assignment has changed. Its actions have gone to their handlers already.</summary>
        public event Action<Json> Assigned;

        /// <summary>An event of the world's log, in order.</summary>
        public event Action<Json> Happened;

        /// <summary>An ordinary race, such as a report for an action that was over.</summary>
        public event Action<Json> Noticed;

        /// <summary>First contact, a load, or the world's time has jumped: set the game's clock to this time.</summary>
        public event Action<double> Resynced;

        /// <summary>A step was refused and its mistakes dropped, or a handler threw.</summary>
        public event Action<Exception> Failed;

        /// <summary>The world's time at the last reply.</summary>
        public double Time { get; private set; }

        /// <summary>While the world cannot be reached and the client keeps trying: why. Otherwise null.</summary>
        public Exception Trouble => link.Trouble;

        /// <summary>The least game time between two steps that carry no report.</summary>
        public double StepInterval { get; set; } = 0.1;

        /// <summary>The work after which a step ends early. The next one goes on from there.</summary>
        public double StepBudget { get; set; } = 100000;

        /// <summary>This game's name among several that share a world. Set it before the first Update.</summary>
        public string Client { get; set; }

        /// <summary>False follows the time that another game, or the server's clock, keeps. Read it from <see cref="Time"/>.</summary>
        public bool KeepsTime { get; set; } = true;

        /// <summary>Where the service embodies NPCs for this game. Empty releases them all, and null leaves it as it is.</summary>
        public IList<Interest> Interests { get; set; }

        /// <summary>Names the game code that plays an action.</summary>
        public void On(string action, Action<NpcAction> start) => dispatcher.On(action, start);

        /// <summary>Names the game code for all other actions. Without it they fail, and each name is reported once.</summary>
        public void OnOther(Action<NpcAction> start) => dispatcher.Other = start;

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
        public Task SkipTo(double time) => Errand<bool>((done, refused) => Skip(time, true, done, refused));

        /// <summary>The world with all that has been queued so far. Keep calling Update meanwhile.</summary>
        public Task<byte[]> Save() => Errand<byte[]>((done, refused) =>
            Step(new Json(), true, reply => Exchange(link.Save(), done.SetResult, done.SetException), refused));

        /// <summary>Replaces the world. What was queued is dropped, running actions are abandoned, and <see cref="Resynced"/> follows.</summary>
        public Task Load(byte[] save) => Errand<bool>((done, refused) => Exchange(link.Load(save), loaded =>
        {
            outbox = new Outbox();
            Resync(done);
        }, done.SetException));

        /// <summary>Takes in the last reply if it has come, and sends the next step if none is on its way.</summary>
        /// <param name="time">The game's clock, in seconds.</param>
        public void Update(double time)
        {
            if (exchange != null && exchange.IsCompleted)
            {
                var timeMayJump = !inSync || isBehind;
                exchange = null;
                onExchanged();
                // This frame's time was read before the game heard of a resync.
                if (timeMayJump) return;
            }
            if (exchange != null) return;
            var isDue = Math.Abs(time - lastSent) >= StepInterval || outbox.Reports.Count > 0 || (time <= lastSent && outbox.Changes.Count > 0);
            if (!inSync) Resync(null);
            else if (isBehind) Step(new Json(), true, null, null);
            else if (errands.Count > 0) RunErrand();
            else if (isDue)
            {
                lastSent = time;
                Step(KeepsTime ? new Json { ["time"] = Math.Max(time, Time) } : new Json(), true, null, null);
            }
        }

        public void Dispose() => link.Close();

        static bool TakesAway(Json change) => change.Text("kind") == "remove" || Equals(change.Get("embodied"), false);

        /// <summary>An errand is begun again if its step is refused for something that has been set right.</summary>
        Task<T> Errand<T>(Action<TaskCompletionSource<T>, Action<Exception, bool>> begin)
        {
            var done = new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);
            Action errand = null;
            errand = () => begin(done, (error, mayRetry) =>
            {
                if (mayRetry) errands.AddFirst(errand);
                else done.SetException(error);
            });
            errands.AddLast(errand);
            return done.Task;
        }

        void RunErrand()
        {
            var errand = errands.First.Value;
            errands.RemoveFirst();
            errand();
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

        // What is queued during a skip waits for its end.
        void Skip(double time, bool isFirst, TaskCompletionSource<bool> done, Action<Exception, bool> refused) =>
            Step(new Json { ["time"] = Math.Max(time, Time), ["skip"] = true }, isFirst, reply =>
            {
                if (reply.Number("remaining") > 0) Skip(time, false, done, refused);
                else done.SetResult(true);
            }, refused);

        void Step(Json step, bool carries, Action<Json> taken, Action<Exception, bool> refused)
        {
            var sent = carries ? outbox : new Outbox();
            if (carries) outbox = new Outbox();
            step["epoch"] = epoch;
            step["seq"] = seq + 1;
            step["client"] = Client;
            // A server abandons a step whose caller has timed out, so none may be long.
            step["budget"] = StepBudget;
            step["interest"] = Interests?.Select(interest => interest.ToJson()).ToList();
            step["changes"] = sent.Changes;
            step["reports"] = sent.Reports;
            Exchange(link.Step(step), reply =>
            {
                Receive(reply, step.ContainsKey("resync"));
                taken?.Invoke(reply);
            }, error =>
            {
                var mayRetry = Recover(error, sent);
                refused?.Invoke(error, mayRetry);
            });
        }

        /// <summary>A refused step has applied nothing, so all but its mistakes go again. Returns whether the cause is gone.</summary>
        bool Recover(Exception error, Outbox refused)
        {
            var problem = error as ProblemException;
            var hadMistakes = problem != null && refused.DropMistakes(problem);
            outbox.PutBack(refused);
            var code = problem?.Code;
            isBehind |= code == "time_passed";
            inSync &= code != "wrong_epoch" && code != "wrong_seq";
            if (code == "time_passed" || code == "wrong_epoch" || code == "wrong_seq") return true;
            KeepsTime &= code != "clock_running";
            if (!hadMistakes && code != "clock_running") Pause();
            Complain(error);
            return hadMistakes;
        }

        // So that a missing world or a wrong token is not asked about every frame.
        void Pause() => Exchange(Task.Delay(1000).ContinueWith(_ => true), _ => { }, Complain);

        void Resync(TaskCompletionSource<bool> done)
        {
            inSync = false;
            Exchange(link.StepState(Client), state =>
            {
                epoch = state.Text("epoch");
                seq = state.Number("seq");
                Step(new Json { ["resync"] = true }, false, reply => done?.SetResult(true), (error, mayRetry) =>
                {
                    if (mayRetry) Resync(done);
                    else done?.SetException(error);
                });
            }, error =>
            {
                Pause();
                Complain(error);
                done?.SetException(error);
            });
        }

        void Receive(Json reply, bool listsAll)
        {
            seq = reply.Number("seq");
            Time = reply.Number("time");
            var left = reply.Items("left").Cast<string>().ToList();
            if (listsAll)
            {
                left.AddRange(dispatcher.Npcs.Except(reply.Objects("entered").Select(entry => entry.Text("npc"))));
                dispatcher.Abandon(npc => true);
                outbox.Reports.Clear();
            }
            var hasJumped = listsAll || isBehind;
            inSync = true;
            isBehind = false;
            if (hasJumped) Raise(Resynced, Time);
            foreach (var npc in left)
            {
                outbox.DropMoves(npc);
                dispatcher.Abandon(other => other == npc);
                Raise(Left, npc);
            }
            var leaving = new HashSet<string>(outbox.Changes.Where(TakesAway).Select(change => change.Text("id")));
            foreach (var entry in reply.Objects("entered").Where(entry => !leaving.Contains(entry.Text("npc"))))
            {
                outbox.DropMoves(entry.Text("npc"));
                Raise<Json>(one => Entered?.Invoke(one.Text("npc"), one.Position("pos")), entry);
            }
            foreach (var assignment in reply.Objects("assignments").Where(assignment => !leaving.Contains(assignment.Text("npc"))))
            {
                dispatcher.Apply(assignment);
                Raise(Assigned, assignment);
            }
            foreach (var happened in reply.Objects("events")) Raise(Happened, happened);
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
