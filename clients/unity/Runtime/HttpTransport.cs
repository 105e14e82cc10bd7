using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;

namespace Callboard
{
    /// <summary>One world on a server or a fleet. It follows redirects to the owner, and tries the next node when one is away.</summary>
    public sealed class HttpTransport : ITransport
    {
        const int MostRedirects = 5;
        const double LongestWait = 50;
        const string JsonType = "application/json";

        // HttpClient would drop the token on a redirect, so they are followed here.
        readonly HttpClient http = new HttpClient(new HttpClientHandler { AllowAutoRedirect = false });
        readonly string world;
        readonly Uri[] nodes;
        readonly double timeoutSeconds;
        Uri node;
        int failures;
        Dictionary<string, Route> routes;

        /// <param name="world">The world's id.</param>
        /// <param name="nodes">One or more addresses, such as http://127.0.0.1:7878.</param>
        /// <param name="token">Needed if the server has tokens.</param>
        /// <param name="timeoutSeconds">After this long, a request is given up. A long poll has its <c>wait</c> on top.</param>
        public HttpTransport(string world, string[] nodes, string token = null, double timeoutSeconds = 30)
        {
            this.world = Uri.EscapeDataString(world);
            this.nodes = nodes.Select(address => new Uri(address.TrimEnd('/') + "/")).ToArray();
            node = this.nodes[0];
            this.timeoutSeconds = timeoutSeconds;
            http.Timeout = Timeout.InfiniteTimeSpan;
            if (token != null) http.DefaultRequestHeaders.Authorization = new AuthenticationHeaderValue("Bearer", token);
        }

        /// <summary>Makes the world, unless it exists.</summary>
        public async Task Create(ulong seed)
        {
            try
            {
                await Call("create_world", new Json { ["id"] = Uri.UnescapeDataString(world), ["seed"] = seed }).ConfigureAwait(false);
            }
            catch (ProblemException problem) when (problem.Code == "world_exists")
            {
            }
        }

        public async Task<Json> Call(string name, Json request)
        {
            routes = routes ?? Routes(Parse(await Send("GET", "openapi.json").ConfigureAwait(false)));
            if (!routes.ContainsKey(name)) throw new ArgumentException("the server has no request called " + name);
            var route = routes[name];
            var rest = new Json();
            foreach (var entry in request) rest[entry.Key] = entry.Value;
            var path = Regex.Replace(route.Path, @"\{(\w+)\}", match =>
            {
                var key = match.Groups[1].Value;
                return key == "w" ? world : rest.Remove(key) ? Escape(request[key]) : throw new ArgumentException(name + " needs " + key);
            });
            rest.Remove("idempotency_key");
            var inQuery = rest.Where(entry => !route.HasBody || route.Query.Contains(entry.Key)).ToList();
            var query = string.Join("&", inQuery.SelectMany(entry => Values(entry.Value).Select(value => Escape(entry.Key) + "=" + Escape(value))));
            inQuery.ForEach(entry => rest.Remove(entry.Key));
            var body = route.HasBody ? Encoding.UTF8.GetBytes(rest.ToString()) : null;
            var wait = route.Query.Contains("wait") ? Math.Max(0, Math.Min(request.Number("wait"), LongestWait)) : 0;
            var target = query == "" ? path : path + "?" + query;
            return Parse(await Send(route.Method, target, body, JsonType, wait, request.Text("idempotency_key")).ConfigureAwait(false));
        }

        public async Task<Json> PostContent(string fileName, byte[] content)
        {
            var ending = Path.GetExtension(fileName).ToLowerInvariant();
            var type = ending == ".json" ? JsonType : ending == ".csv" || ending == ".tsv" ? "text/csv" : "application/yaml";
            return Parse(await Send("POST", $"v1/worlds/{world}/content", content, type).ConfigureAwait(false));
        }

        public Task<byte[]> Save() => Send("GET", $"v1/worlds/{world}/save");

        public Task Load(byte[] save) => Send("PUT", $"v1/worlds/{world}/save", save, "application/octet-stream");

        public void Dispose() => http.Dispose();

        /// <summary>Each operation's route, from the server's own description.</summary>
        static Dictionary<string, Route> Routes(Json document)
        {
            var routes = new Dictionary<string, Route>();
            foreach (var path in document.Object("paths"))
            {
                foreach (var method in (Json)path.Value)
                {
                    var operation = method.Value as Json;
                    if (operation?.Text("operationId") == null) continue;
                    var query = operation.Objects("parameters").Where(parameter => parameter.Text("in") == "query");
                    routes[operation.Text("operationId")] = new Route
                    {
                        Method = method.Key.ToUpperInvariant(),
                        Path = path.Key.TrimStart('/'),
                        Query = query.Select(parameter => parameter.Text("name")).ToList(),
                        HasBody = operation.ContainsKey("requestBody"),
                    };
                }
            }
            return routes;
        }

        static IEnumerable<object> Values(object value) =>
            (value is IEnumerable && !(value is string) ? ((IEnumerable)value).Cast<object>() : new[] { value }).Where(item => item != null);

        static string Escape(object value) =>
            Uri.EscapeDataString(value is bool ? ((bool)value ? "true" : "false") : Convert.ToString(value, CultureInfo.InvariantCulture));

        static Json Parse(byte[] reply) => reply.Length == 0 ? new Json() : Json.Parse(Encoding.UTF8.GetString(reply));

        async Task<byte[]> Send(string method, string path, byte[] body = null, string type = JsonType, double wait = 0, string key = null)
        {
            try
            {
                for (var redirects = 0; redirects <= MostRedirects; redirects++)
                {
                    using (var patience = new CancellationTokenSource(TimeSpan.FromSeconds(timeoutSeconds + wait)))
                    using (var request = new HttpRequestMessage(new HttpMethod(method), new Uri(node, path)))
                    {
                        if (body != null) request.Content = new ByteArrayContent(body) { Headers = { ContentType = new MediaTypeHeaderValue(type) } };
                        if (key != null) request.Headers.Add("Idempotency-Key", key);
                        using (var response = await http.SendAsync(request, patience.Token).ConfigureAwait(false))
                        {
                            var reply = await response.Content.ReadAsByteArrayAsync().ConfigureAwait(false);
                            if (response.IsSuccessStatusCode) return reply;
                            if ((int)response.StatusCode != 307) throw Refusal((int)response.StatusCode, reply);
                            var owner = new Uri(node, response.Headers.Location).AbsoluteUri;
                            node = new Uri(owner.Substring(0, owner.IndexOf("/v1/worlds", StringComparison.Ordinal) + 1));
                        }
                    }
                }
                throw new HttpRequestException("the nodes keep redirecting to each other");
            }
            catch (Exception error) when ((error as ProblemException)?.IsPassing ?? true)
            {
                node = nodes[++failures % nodes.Length];
                throw;
            }
        }

        static ProblemException Refusal(int status, byte[] reply)
        {
            try
            {
                return new ProblemException(status, Parse(reply));
            }
            catch (FormatException)
            {
                // A proxy's error page.
                return new ProblemException(status, new Json());
            }
        }

        sealed class Route
        {
            public string Method;
            public string Path;
            public List<string> Query;
            public bool HasBody;
        }
    }
}
