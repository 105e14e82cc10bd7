using System;
using System.Linq;
using System.Reflection;
using Callboard;
using UnityEngine;

/// <summary>Plays the sample in the village, most of whose actions it has never heard of.</summary>
static class BridgeTest
{
    public static void Play(string address)
    {
        var player = new Transform { position = new Vector3(12, 0, 14) };
        var bridge = new CallboardBridge { server = address, player = player, npcPrefab = new Transform(), gameSecondsPerSecond = 10, walkingSpeed = 5 };
        Action<string> send = message => typeof(CallboardBridge).GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(bridge, null);
        var world = new HttpTransport("village", new[] { address });
        Func<bool> hasPlayedAScene = () =>
        {
            var events = world.Call("list_events", new Json { ["kind"] = "scene_ended" }).Result.Objects("events");
            var ours = events.Where(ended => ended.Text("outcome") == "completed").Select(ended => world.Call("get_scene", new Json { ["id"] = ended["scene"] }).Result);
            return ours.Any(scene => MonoBehaviour.Instances.Any(body => scene.Object("roles").ToString().Contains('"' + body.name + '"')));
        };
        send("Start");
        Protocol.Until("twenty minutes in the village", () => send("Update"), () => world.Call("get_step", new Json()).Result.Number("time") > 8 * 3600 + 1200);
        Program.Require(hasPlayedAScene(), "a body to have finished a scene");
        player.position = new Vector3(5000, 0, 0);
        Protocol.Until("every body to leave", () => send("Update"), () => MonoBehaviour.Instances.Count == 0);
        Program.Require(Debug.Logged.Count == 0, "no exception: " + Debug.Logged.FirstOrDefault());
        send("OnDestroy");
        Console.WriteLine("ok: the sample");
    }
}
