using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Callboard
{
    /// <summary>Unity's own JSON reader cannot give maps of unknown keys, such as an action's arguments.</summary>
    sealed class JsonReader
    {
        const string NumberCharacters = "+-.0123456789eE";
        readonly string text;
        int at;

        public JsonReader(string text)
        {
            this.text = text;
        }

        public static bool IsNumber(string text) => text.Length > 0 && text.All(c => NumberCharacters.IndexOf(c) >= 0);

        public object Whole()
        {
            var value = Value();
            SkipSpace();
            if (at < text.Length) throw Mistake();
            return value;
        }

        object Value()
        {
            if (Eat("null")) return null;
            if (Eat("true")) return true;
            if (Eat("false")) return false;
            if (Eat("\"")) return RestOfText();
            if (Eat("["))
            {
                var list = new List<object>();
                Items("]", () => list.Add(Value()));
                return list;
            }
            if (Eat("{"))
            {
                var map = new Json();
                Items("}", () =>
                {
                    var key = Value() as string;
                    if (key == null || !Eat(":")) throw Mistake();
                    map[key] = Value();
                });
                return map;
            }
            var start = at;
            while (at < text.Length && NumberCharacters.IndexOf(text[at]) >= 0) at++;
            return double.Parse(text.Substring(start, at - start), NumberStyles.Float, CultureInfo.InvariantCulture);
        }

        void Items(string close, Action item)
        {
            if (Eat(close)) return;
            do item();
            while (Eat(","));
            if (!Eat(close)) throw Mistake();
        }

        string RestOfText()
        {
            var read = new StringBuilder();
            for (var c = Next(); c != '"'; c = Next()) read.Append(c == '\\' ? Escaped() : c);
            return read.ToString();
        }

        char Escaped()
        {
            var letter = Next();
            if (letter == 'u') return (char)int.Parse(new string(new[] { Next(), Next(), Next(), Next() }), NumberStyles.HexNumber);
            var index = "bfnrt".IndexOf(letter);
            return index < 0 ? letter : "\b\f\n\r\t"[index];
        }

        char Next() => at < text.Length ? text[at++] : throw Mistake();

        bool Eat(string word)
        {
            SkipSpace();
            var found = string.CompareOrdinal(text, at, word, 0, word.Length) == 0;
            if (found) at += word.Length;
            return found;
        }

        void SkipSpace()
        {
            while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
        }

        FormatException Mistake() => new FormatException("this is not JSON at character " + at);
    }
}
