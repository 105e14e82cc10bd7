using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Callboard;
using UnityEngine;

/// <summary>
/// Steps a world that a server has loaded. NPCs near the player get a copy of the prefab. They walk for go_to, and stand
/// for the duration of every other action. The ground is Unity's x and z.
/// </summary>
public sealed class CallboardBridge : MonoBehaviour
{
    public string server = "http://127.0.0.1:7878";
    public string worldId = "village";
    public float gameSecondsPerSecond = 1;
    public float walkingSpeed = 1.4f;
    public float interestRadius = 50;
    public Transform player;
    public string playerId = "player";
    public Transform npcPrefab;

    readonly Dictionary<string, Transform> bodies = new Dictionary<string, Transform>();

    // Each action with the game time at which it ends.
    readonly Dictionary<NpcAction, double> waits = new Dictionary<NpcAction, double>();

    // Each walk with the reading of its target, if that is an entity.
    readonly Dictionary<NpcAction, Task<Json>> walks = new Dictionary<NpcAction, Task<Json>>();
    HttpTransport transport;
    World world;
    double clock;

    void Start()
    {
        transport = new HttpTransport(worldId, new[] { server });
        world = new World(transport);
        world.Failed += Debug.LogException;
        world.Resynced += time => clock = time;
        world.Entered += Place;
        world.Left += npc =>
        {
            if (bodies.TryGetValue(npc, out var body)) Destroy(body.gameObject);
            bodies.Remove(npc);
        };
        world.On("go_to", action => walks[action] = ReadTarget(action.Args.Text("target")));
        world.OnOther(action => waits[action] = world.Time + action.Duration - action.Elapsed);
    }

    void Update()
    {
        clock += Time.deltaTime * gameSecondsPerSecond;
        foreach (var wait in waits.ToList())
        {
            if ((world.KeepsTime ? clock : world.Time) >= wait.Value) wait.Key.Succeeded();
            if (wait.Key.IsOver) waits.Remove(wait.Key);
        }
        foreach (var walk in walks.ToList())
        {
            if (walk.Key.IsOver) walks.Remove(walk.Key);
            else if (walk.Value.IsCompleted) Walk(walk.Key, walk.Value);
        }
        world.Move(playerId, player.position.x, player.position.z);
        world.Interests = new[] { new Interest(player.position.x, player.position.z, 0, interestRadius) };
        world.Update(clock);
    }

    void OnDestroy() => world.Dispose();

    static Vector3 Point(double[] pos) => new Vector3((float)pos[0], (float)pos[2], (float)pos[1]);

    Task<Json> ReadTarget(string id) => id == null ? Task.FromResult(new Json()) : transport.Call("get_entity", new Json { ["id"] = id });

    void Place(string npc, double[] pos)
    {
        if (!bodies.ContainsKey(npc)) bodies[npc] = Instantiate(npcPrefab);
        bodies[npc].name = npc;
        if (pos != null) bodies[npc].position = Point(pos);
    }

    void Walk(NpcAction action, Task<Json> target)
    {
        var pos = action.Args.Position("target") ?? (target.Status == TaskStatus.RanToCompletion ? target.Result.Position("pos") : null);
        if (pos == null || !bodies.TryGetValue(action.Npc, out var body))
        {
            action.Failed();
            return;
        }
        var goal = bodies.TryGetValue(action.Args.Text("target") ?? "", out var other) ? other.position : Point(pos);
        body.position = Vector3.MoveTowards(body.position, goal, walkingSpeed * Time.deltaTime);
        world.Move(action.Npc, body.position.x, body.position.z, body.position.y);
        if (Vector3.Distance(body.position, goal) <= System.Math.Max(action.Args.Number("within"), 0.5)) action.Succeeded();
    }
}
