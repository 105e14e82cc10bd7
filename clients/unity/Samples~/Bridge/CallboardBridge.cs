using System.Collections;
using System.Collections.Generic;
using Callboard;
using UnityEngine;

/// <summary>Steps a world that a server has loaded, and plays go_to for the children of this object, each named as its entity.</summary>
public sealed class CallboardBridge : MonoBehaviour
{
    public string server = "http://127.0.0.1:7878";
    public string worldId = "village";
    public float gameSecondsPerSecond = 1;
    public Transform[] npcs;

    readonly Dictionary<string, Transform> bodies = new Dictionary<string, Transform>();
    World world;
    double clock;

    void Start()
    {
        foreach (Transform child in transform) bodies[child.name] = child;
        world = new World(new HttpTransport(worldId, new[] { server }));
        world.Failed += Debug.LogException;
        world.On("go_to", action => StartCoroutine(Walk(action)));
        world.Resynced += time =>
        {
            clock = time;
            foreach (var npc in npcs) world.SetEmbodied(npc.name, true);
        };
    }

    void Update()
    {
        clock += Time.deltaTime * gameSecondsPerSecond;
        // The ground is Unity's x and z.
        foreach (var npc in npcs) world.Move(npc.name, npc.position.x, npc.position.z);
        world.Update(clock);
    }

    void OnDestroy() => world.Dispose();

    IEnumerator Walk(NpcAction action)
    {
        if (!bodies.TryGetValue(action.Args.Text("target"), out var target)) action.Failed();
        var body = bodies[action.Npc];
        while (!action.IsOver)
        {
            body.position = Vector3.MoveTowards(body.position, target.position, 1.4f * gameSecondsPerSecond * Time.deltaTime);
            if (body.position == target.position) action.Succeeded();
            yield return null;
        }
    }
}
