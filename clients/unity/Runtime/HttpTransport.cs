using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

namespace Callboard
{
    /// <summary>One world on a server or a fleet. It follows redirects to the owner, and tries the next node when one is away.</summary>
    public sealed class HttpTransport : ITransport
    {
        const int MostRedirects = 5;
        const string JsonType = "application/json";

        // HttpClient would drop the token on a redirect, so they are followed here.
        readonly HttpClient http = new HttpClient(new HttpClientHandler { AllowAutoRedirect = false });
        readonly string world;
        readonly Uri[] nodes;
        Uri node;
        int failures;
        Dictionary<string, string[]> routes;

        /// <param name="world">The world's id.</param>
        /// <param name="nodes">One or more addresses, such as http://127.0.0.1:7878.</param>
        /// <param name="token">Needed if the server has tokens.</param>
        /// <param name="timeoutSeconds">After this long, a request is given up.</param>
        public HttpTransport(string world, string[] nodes, string token = null, double timeoutSeconds = 30)
        {
            this.world = Uri.EscapeDataString(world);
            this.nodes = nodes.Select(address => new Uri(address.TrimEnd('/') + "/")).ToArray();
            node = this.nodes[0];
            http.Timeout = TimeSpan.FromSeconds(timeoutSeconds);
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
            var path = Regex.Replace(route[1], @"\{(\w+)\}", match =>
            {
                var key = match.Groups[1].Value;
                return key == "w" ? world : rest.Remove(key) ? Escape(request[key]) : throw new ArgumentException(name + " needs " + key);
            });
            var hasBody = route[0] == "POST" || route[0] == "PUT";
            var query = hasBody ? "" : string.Join("&", rest.SelectMany(entry => Values(entry.Value).Select(value => entry.Key + "=" + Escape(value))));
            var body = hasBody ? Encoding.UTF8.GetBytes(rest.ToString()) : null;
            return Parse(await Send(route[0], query == "" ? path : path + "?" + query, body).ConfigureAwait(false));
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

        /// <summary>The method and path of each operation, from the server's own description.</summary>
        static Dictionary<string, string[]> Routes(Json document)
        {
            var routes = new Dictionary<string, string[]>();
            foreach (var path in document.Object("paths"))
            {
                foreach (var method in (Json)path.Value)
                {
                    var name = (method.Value as Json)?.Text("operationId");
                    if (name != null) routes[name] = new[] { method.Key.ToUpperInvariant(), path.Key.TrimStart('/') };
                }
            }
            return routes;
        }

        static IEnumerable<object> Values(object value) => (value as IEnumerable<object> ?? new[] { value }).Where(item => item != null);

        static string Escape(object value) =>
            Uri.EscapeDataString(value is bool ? ((bool)value ? "true" : "false") : Convert.ToString(value, CultureInfo.InvariantCulture));

        static Json Parse(byte[] reply) => reply.Length == 0 ? new Json() : Json.Parse(Encoding.UTF8.GetString(reply));

        async Task<byte[]> Send(string method, string path, byte[] body = null, string type = JsonType)
        {
            try
            {
                for (var redirects = 0; redirects <= MostRedirects; redirects++)
                {
                    using (var request = new HttpRequestMessage(new HttpMethod(method), new Uri(node, path)))
                    {
                        if (body != null) request.Content = new ByteArrayContent(body) { Headers = { ContentType = new MediaTypeHeaderValue(type) } };
                        using (var response = await http.SendAsync(request).ConfigureAwait(false))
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
    }
}
