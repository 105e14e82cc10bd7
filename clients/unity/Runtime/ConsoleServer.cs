using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;

namespace Callboard
{
    /// <summary>Serves the web console for a world inside the game, on 127.0.0.1. It asks for no token, so leave it out of a shipped game.</summary>
    public sealed class ConsoleServer : IDisposable
    {
        const int RequestTimeoutMilliseconds = 10000;

        readonly TcpListener listener;
        readonly NativeTransport world;

        /// <param name="world">The world to show.</param>
        /// <param name="port">0 takes any free one.</param>
        public ConsoleServer(NativeTransport world, int port = 0)
        {
            this.world = world;
            listener = new TcpListener(IPAddress.Loopback, port);
            listener.Start();
            Url = "http://" + listener.LocalEndpoint;
            Task.Run(Accept);
        }

        public string Url { get; }

        public void Dispose() => listener.Stop();

        async Task Accept()
        {
            try
            {
                while (true)
                {
                    var client = await listener.AcceptTcpClientAsync().ConfigureAwait(false);
                    _ = Serve(client);
                }
            }
            catch (Exception error) when (error is ObjectDisposedException || error is SocketException || error is InvalidOperationException)
            {
                // It has been stopped.
            }
        }

        async Task Serve(TcpClient client)
        {
            using (client)
            {
                try
                {
                    var stream = client.GetStream();
                    var received = new MemoryStream();
                    var piece = new byte[1 << 16];
                    var response = new byte[0];
                    while (response.Length == 0)
                    {
                        var reading = stream.ReadAsync(piece, 0, piece.Length);
                        var first = await Task.WhenAny(reading, Task.Delay(RequestTimeoutMilliseconds)).ConfigureAwait(false);
                        if (first != reading || await reading.ConfigureAwait(false) == 0) return;
                        received.Write(piece, 0, reading.Result);
                        response = await world.Respond(received.ToArray()).ConfigureAwait(false);
                    }
                    await stream.WriteAsync(response, 0, response.Length).ConfigureAwait(false);
                }
                catch (Exception error) when (error is IOException || error is ObjectDisposedException || error is ProblemException)
                {
                    // The browser or the world has gone, which closing the connection says.
                }
            }
        }
    }
}
