using System;
using System.Collections.Generic;

// The little of Unity that the sample uses, so that it can be compiled and played without the engine.
namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }

        public static float Distance(Vector3 a, Vector3 b) =>
            (float)Math.Sqrt(Math.Pow(a.x - b.x, 2) + Math.Pow(a.y - b.y, 2) + Math.Pow(a.z - b.z, 2));

        public static Vector3 MoveTowards(Vector3 from, Vector3 to, float most)
        {
            var share = most / Distance(from, to);
            return share >= 1 ? to : new Vector3(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share, from.z + (to.z - from.z) * share);
        }
    }

    public sealed class Transform
    {
        public string name;
        public Vector3 position;

        public Transform gameObject => this;
    }

    public class MonoBehaviour
    {
        public static readonly List<Transform> Instances = new List<Transform>();

        protected static Transform Instantiate(Transform prefab)
        {
            Instances.Add(new Transform { position = prefab.position });
            return Instances[Instances.Count - 1];
        }

        protected static void Destroy(Transform instance) => Instances.Remove(instance);
    }

    public static class Time
    {
        public static float deltaTime => 0.1f;
    }

    public static class Debug
    {
        public static readonly List<Exception> Logged = new List<Exception>();

        public static void LogException(Exception error) => Logged.Add(error);
    }
}
