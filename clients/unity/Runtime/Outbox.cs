using System.Collections.Generic;

namespace Callboard
{
    /// <summary>What the next step will carry.</summary>
    sealed class Outbox
    {
        public readonly List<Json> Changes = new List<Json>();
        public readonly List<Json> Reports = new List<Json>();

        // Each entity's waiting move, unless another change has come since, which must see the position of its time.
        readonly Dictionary<string, Json> moves = new Dictionary<string, Json>();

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
        }
    }
}
