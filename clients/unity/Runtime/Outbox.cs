using System.Collections.Generic;
using System.Linq;

namespace Callboard
{
    /// <summary>What the next step will carry.</summary>
    sealed class Outbox
    {
        public readonly List<Json> Changes = new List<Json>();
        public readonly List<Json> Reports = new List<Json>();

        // Each entity's waiting move, unless another change has come since, which must see the position of its time.
        readonly Dictionary<string, Json> moves = new Dictionary<string, Json>();

        readonly HashSet<Json> allMoves = new HashSet<Json>();

        /// <summary>A copy, which the caller cannot alter later and which is known to be valid JSON.</summary>
        public static Json Frozen(Json message) => Json.Parse(message.ToString());

        public void Add(Json change)
        {
            Changes.Add(Frozen(change));
            moves.Clear();
        }

        /// <summary>A game moves its NPCs every frame, and only the latest position matters.</summary>
        public void Move(string id, double[] pos)
        {
            if (!moves.TryGetValue(id, out var move)) Changes.Add(moves[id] = move = new Json { ["kind"] = "update", ["id"] = id });
            move["pos"] = pos;
            allMoves.Add(move);
        }

        /// <summary>For an NPC that the world has put elsewhere since.</summary>
        public void DropMoves(string id)
        {
            Changes.RemoveAll(change => allMoves.Contains(change) && change.Text("id") == id);
            moves.Remove(id);
        }

        /// <summary>Takes back what a refused step had, ahead of all that has been queued since.</summary>
        public void PutBack(Outbox refused)
        {
            // While steps keep being refused, each would otherwise add a move for every body.
            var superseded = refused.moves.Where(move => moves.ContainsKey(move.Key) && Changes.Count == moves.Count);
            Changes.InsertRange(0, refused.Changes.Except(superseded.Select(move => move.Value)).ToList());
            Reports.InsertRange(0, refused.Reports);
            allMoves.UnionWith(Changes.Where(refused.allMoves.Contains));
        }

        /// <summary>Drops what a problem points at. Returns whether there was any such.</summary>
        public bool DropMistakes(ProblemException problem)
        {
            var before = Changes.Count + Reports.Count;
            // A step that could not be read at all would hold up every later one.
            if (problem.Status == 400 || problem.Status == 413) (Changes.Count > 0 ? Changes : Reports).Clear();
            var paths = problem.Problem.Objects("diagnostics").Select(diagnostic => diagnostic.Text("path") + "/").ToList();
            foreach (var list in new[] { Changes, Reports })
            {
                for (var index = list.Count - 1; index >= 0; index--)
                {
                    var own = (list == Changes ? "/changes/" : "/reports/") + index + "/";
                    if (paths.Any(path => path.StartsWith(own, System.StringComparison.Ordinal))) list.RemoveAt(index);
                }
            }
            return Changes.Count + Reports.Count < before;
        }
    }
}
