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
                if (reply.Get("next") != null) events.AddRange(await List("events", new Json { ["after"] = reply["next"] }).ConfigureAwait(false));
            }
            catch (ProblemException gone) when (gone.Status == 410)
            {
                // The step has happened, whatever became of the log.
            }
            reply["events"] = events;
            return reply;
        }

        /// <summary>The world's epoch, seq and time, with every embodied NPC's assignment.</summary>
        public async Task<Json> Survey()
        {
            var world = await Insist(() => transport.Call("get_world", new Json())).ConfigureAwait(false);
            world["assignments"] = await List("assignments", new Json { ["embodied"] = true }).ConfigureAwait(false);
            return world;
        }

        public Task<byte[]> Save() => Insist(transport.Save);

        public Task<bool> Load(byte[] save) => Insist(async () =>
        {
            await transport.Load(save).ConfigureAwait(false);
            return true;
        });

        async Task<List<Json>> List(string name, Json request)
        {
            var all = new List<Json>();
            do
            {
                var page = await Insist(() => transport.Call("list_" + name, request)).ConfigureAwait(false);
                all.AddRange(page.Objects(name));
                request["after"] = page.Get("next");
            }
            while (request["after"] != null);
            return all;
        }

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
