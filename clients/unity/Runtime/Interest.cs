using System;

namespace Callboard
{
    /// <summary>A part of the world in which NPCs have bodies.</summary>
    public struct Interest
    {
        readonly double x, y, z, radius;

        public Interest(double x, double y, double z, double radius)
        {
            if (!(radius >= 0 && Math.Abs(x) + Math.Abs(y) + Math.Abs(z) + radius < double.MaxValue))
                throw new ArgumentException("an interest needs a finite position and radius");
            this.x = x;
            this.y = y;
            this.z = z;
            this.radius = radius;
        }

        internal Json ToJson() => new Json { ["pos"] = new[] { x, y, z }, ["radius"] = radius };
    }
}
