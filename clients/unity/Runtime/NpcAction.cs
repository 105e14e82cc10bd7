using System;

namespace Callboard
{
    /// <summary>One order to the game. End it once; later calls are ignored.</summary>
    public sealed class NpcAction
    {
        readonly Action<Json> report;

        internal NpcAction(string npc, Json action, Action<Json> report)
        {
            Npc = npc;
            Id = action.Text("id");
            Name = action.Text("name");
            Args = action.Object("args");
            Duration = action.Number("duration");
            Elapsed = action.Number("elapsed");
            this.report = report;
        }

        public string Id { get; }

        public string Npc { get; }

        public string Name { get; }

        /// <summary>By parameter name. An entity is its id.</summary>
        public Json Args { get; }

        /// <summary>The game seconds that the service would take to play it.</summary>
        public double Duration { get; }

        /// <summary>The game seconds for which it had run when the game was given it.</summary>
        public double Elapsed { get; }

        /// <summary>As the service last sent it, with any <c>way</c>, <c>pair</c> and <c>lines</c>.</summary>
        public Json Order { get; internal set; }

        /// <summary>Whether the game has been asked to stop it.</summary>
        public bool IsCancelling { get; private set; }

        /// <summary>Whether it has been reported, or the service no longer waits for it.</summary>
        public bool IsOver { get; private set; }

        /// <summary>
        /// Called once if the action must stop. Wind it down, then call <see cref="Cancelled"/>; if <see cref="IsOver"/>,
        /// stop at once. Left unset, a cancel is confirmed straight away.
        /// </summary>
        public Action OnCancel { get; set; }

        /// <param name="result">What came of it, for a tree that asks: a number, text, bool or entity id.</param>
        public void Succeeded(object result = null) => End("succeeded", result);

        public void Failed() => End("failed", null);

        public void Cancelled() => End("cancelled", null);

        internal void Cancel(bool abandoned)
        {
            var isNews = !IsOver && !IsCancelling;
            IsCancelling |= isNews;
            IsOver |= abandoned;
            if (isNews) (OnCancel ?? Cancelled)();
        }

        void End(string status, object result)
        {
            if (IsOver) return;
            report(new Json { ["action"] = Id, ["status"] = status, ["result"] = result });
            IsOver = true;
        }
    }
}
