using System;
using System.Threading.Tasks;

namespace Callboard
{
    /// <summary>A way to one world. A refusal is a <see cref="ProblemException"/>; any other exception leaves the outcome unknown.</summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Makes the request with this operationId. Path and query parameters stand beside the body's keys.</summary>
        Task<Json> Call(string name, Json request);

        /// <summary>Merges one content file. Its name's ending gives the format.</summary>
        Task<Json> PostContent(string fileName, byte[] content);

        Task<byte[]> Save();

        Task Load(byte[] save);
    }

    /// <summary>A request was refused, and changed nothing unless <see cref="IsPassing"/>.</summary>
    public sealed class ProblemException : Exception
    {
        public ProblemException(int status, Json problem) : base(problem.Text("detail") ?? "status " + status)
        {
            Status = status;
            Problem = problem;
        }

        public int Status { get; }

        /// <summary>The whole problem document, with any diagnostics.</summary>
        public Json Problem { get; }

        public string Code => Problem.Text("code");

        /// <summary>Whether the same request may succeed later: the server is busy, or it or its database is away.</summary>
        public bool IsPassing => Status == 408 || Status == 429 || Status > 500;
    }
}
