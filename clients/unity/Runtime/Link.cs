using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Callboard
{
    /// <summary>Whole exchanges with a world, repeated until their outcome is known. They touch no game state.</summary>
    sealed class Link
    {
        readonly ITransport transport;
        volatile bool closed;

        public Link(ITransport transport)
        {
            this.transport = transport;
        }

        /// <summary>Why the present exchange is being repeated, or null.</summary>
        public Exception Trouble { get; private set; }

        public void Close()
        {
            closed = true;
            transport.Dispose();
        }

        /// <summary>A step's reply, with all its events. The step names its seq, so sending it twice is safe.</summary>
        public async Task<Json> Step(Json step)
        {
            var reply = await Insist(() => transport.Call("step", step)).ConfigureAwait(false);
            var events = reply.Objects("events").ToList();
            try
            {
                var last = reply.Number("cursor");
                for (var page = reply; page.Get("next") != null && page.Number("next") < last;)
                {
                    var request = new Json { ["after"] = page["next"] };
                    page = await Insist(() => transport.Call("list_events", request)).ConfigureAwait(false);
                    // The next step's reply has the later ones.
                    events.AddRange(page.Objects("events").Where(happened => happened.Number("cursor") <= last));
                }
            }
            catch (ProblemException gone) when (gone.Status == 410)
            {
                // The step has happened, whatever became of the log.
                var notice = new Json { ["code"] = "events_dropped", ["message"] = gone.Message, ["path"] = "" };
                reply["notices"] = reply.Objects("notices").Concat(new[] { notice }).ToList();
            }
            reply["events"] = events;
            return reply;
        }

        /// <summary>The epoch, seq and time from which a client's next step goes on.</summary>
        public Task<Json> StepState(string client) => Insist(() => transport.Call("get_step", new Json { ["client"] = client }));

        public Task<byte[]> Save() => Insist(transport.Save);

        public Task<bool> Load(byte[] save) => Insist(async () =>
        {
            await transport.Load(save).ConfigureAwait(false);
            return true;
        });

        async Task<T> Insist<T>(Func<Task<T>> attempt)
        {
            for (var pause = 25; ; pause = Math.Min(2 * pause, 2000))
            {
                Exception trouble = null;
                try
                {
                    return await attempt().ConfigureAwait(false);
                }
                catch (Exception error) when (!closed && ((error as ProblemException)?.IsPassing ?? !(error is ArgumentException)))
                {
                    trouble = error;
                }
                finally
                {
                    Trouble = trouble;
                }
                await Task.Delay(pause).ConfigureAwait(false);
            }
        }
    }
}
