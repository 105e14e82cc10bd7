using System;
using System.Collections.Generic;
using System.Linq;

namespace Callboard
{
    /// <summary>Turns assignments into calls of game code: each action is started once, and cancelled at most once.</summary>
    sealed class Dispatcher
    {
        readonly Dictionary<string, Action<NpcAction>> handlers = new Dictionary<string, Action<NpcAction>>();

        // An action stays here after its report until the service drops it, so that it is not started again meanwhile.
        readonly Dictionary<string, List<NpcAction>> open = new Dictionary<string, List<NpcAction>>();
        readonly HashSet<string> unhandled = new HashSet<string>();
        readonly Action<Json> report;
        readonly Action<Exception> complain;

        public Dispatcher(Action<Json> report, Action<Exception> complain)
        {
            this.report = report;
            this.complain = complain;
        }

        /// <summary>For the actions that have no handler of their own, or null.</summary>
        public Action<NpcAction> Other { get; set; }

        /// <summary>Those who have an assignment.</summary>
        public IEnumerable<string> Npcs => open.Keys;

        public void On(string name, Action<NpcAction> start) => handlers[name] = start;

        public void Apply(Json assignment)
        {
            var npc = assignment.Text("npc");
            var orders = assignment.Objects("actions").ToList();
            if (!open.TryGetValue(npc, out var actions)) open[npc] = actions = new List<NpcAction>();
            foreach (var gone in actions.Where(action => orders.All(order => order.Text("id") != action.Id)).ToList())
            {
                actions.Remove(gone);
                Cancel(gone, true);
            }
            foreach (var order in orders)
            {
                var action = actions.Find(known => known.Id == order.Text("id"));
                var isNew = action == null;
                if (isNew) actions.Add(action = new NpcAction(npc, order, report));
                action.Order = order;
                if (order.Text("state") == "cancel") Cancel(action, false);
                else if (isNew) Start(action);
            }
        }

        /// <summary>Stops, with no report, the actions of all NPCs that are chosen.</summary>
        public void Abandon(Func<string, bool> chosen)
        {
            foreach (var entry in open.Where(entry => chosen(entry.Key)).ToList())
            {
                open.Remove(entry.Key);
                foreach (var action in entry.Value) Cancel(action, true);
            }
        }

        void Start(NpcAction action)
        {
            try
            {
                var start = handlers.TryGetValue(action.Name, out var own) ? own : Other;
                if (start != null) start(action);
                else if (unhandled.Add(action.Name)) throw new KeyNotFoundException("no handler for the action " + action.Name);
                else action.Failed();
            }
            catch (Exception error)
            {
                action.Failed();
                complain(error);
            }
        }

        void Cancel(NpcAction action, bool abandoned)
        {
            try
            {
                action.Cancel(abandoned);
            }
            catch (Exception error)
            {
                action.Cancelled();
                complain(error);
            }
        }
    }
}
