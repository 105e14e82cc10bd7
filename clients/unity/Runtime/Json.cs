using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Callboard
{
    /// <summary>A JSON object. Its values are null, bool, double, string, lists of objects, and other such objects.</summary>
    public sealed class Json : Dictionary<string, object>
    {
        /// <summary>The value under a key, or null.</summary>
        public object Get(string key) => TryGetValue(key, out var value) ? value : null;

        public string Text(string key) => Get(key) as string;

        public double Number(string key) => Convert.ToDouble(Get(key), CultureInfo.InvariantCulture);

        public Json Object(string key) => Get(key) as Json ?? new Json();

        public IEnumerable<object> Items(string key) => (Get(key) as IList ?? new object[0]).Cast<object>();

        public IEnumerable<Json> Objects(string key) => (Get(key) as IEnumerable ?? new object[0]).OfType<Json>();

        /// <summary>The x, y and z of a position, or null if the value is none.</summary>
        public double[] Position(string key) =>
            Get(key) is IList ? Items(key).Select(Convert.ToDouble).Concat(new[] { 0.0 }).Take(3).ToArray() : null;

        /// <exception cref="FormatException">The text is not a JSON object.</exception>
        public static Json Parse(string text) => new JsonReader(text).Whole() as Json ?? throw new FormatException("expected a JSON object");

        /// <exception cref="ArgumentException">It holds NaN, an infinity, or something that JSON lacks.</exception>
        public override string ToString() => Write(this, new StringBuilder()).ToString();

        static StringBuilder Write(object value, StringBuilder to)
        {
            if (value == null) return to.Append("null");
            if (value is bool) return to.Append((bool)value ? "true" : "false");
            if (value is string) return WriteText((string)value, to);
            if (value is IDictionary)
            {
                var entries = ((IDictionary)value).GetEnumerator();
                to.Append('{');
                for (var comma = ""; entries.MoveNext(); comma = ",")
                    Write(entries.Value, WriteText((string)entries.Key, to.Append(comma)).Append(':'));
                return to.Append('}');
            }
            if (value is IEnumerable)
            {
                var items = ((IEnumerable)value).GetEnumerator();
                to.Append('[');
                for (var comma = ""; items.MoveNext(); comma = ",") Write(items.Current, to.Append(comma));
                return to.Append(']');
            }
            // "R" keeps every digit, and the invariant culture keeps the decimal point a point.
            var format = value is double || value is float ? "R" : null;
            var number = (value as IFormattable)?.ToString(format, CultureInfo.InvariantCulture) ?? "";
            if (!JsonReader.IsNumber(number)) throw new ArgumentException("JSON cannot hold " + value);
            return to.Append(number);
        }

        static StringBuilder WriteText(string text, StringBuilder to)
        {
            to.Append('"');
            foreach (var c in text)
            {
                if (c < ' ' || c == '"' || c == '\\') to.Append("\\u").Append(((int)c).ToString("x4"));
                else to.Append(c);
            }
            return to.Append('"');
        }
    }
}
