using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Callboard
{
    /// <summary>A world inside the game's process, through the C library. Each call runs on a thread of its own.</summary>
    public sealed class NativeTransport : ITransport
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "callboard_ffi";
#endif

        // What an unoptimised library needs, and some for the runtime. A pool's thread may have less.
        const int StackSize = 3 << 20;

        readonly WorldHandle world;

        public NativeTransport(ulong seed)
        {
            world = callboard_create(seed);
        }

        public Task<Json> Call(string name, Json request)
        {
            var json = Encoding.UTF8.GetBytes(request.ToString());
            return Run(() => Parse(Take(callboard_call(world, CString(name), json, (UIntPtr)json.Length, out var reply), ref reply)));
        }

        public Task<Json> PostContent(string fileName, byte[] content) => WithFiles(
            new Dictionary<string, byte[]> { [fileName] = content },
            files => Take(callboard_content(world, files, (UIntPtr)1, 0, out var reply), ref reply));

        /// <summary>
        /// Merges all of the game's content, as the server's --load does. Name each file by its path from the content
        /// folder's own name on. Call it again after a load: only what differs applies.
        /// </summary>
        public Task<Json> MergeFiles(IDictionary<string, byte[]> content) => WithFiles(
            content,
            files => Take(callboard_merge_files(world, files, (UIntPtr)files.Length, out var reply), ref reply));

        public Task<byte[]> Save() => Run(() => Take(callboard_save(world, out var reply), ref reply));

        public Task Load(byte[] save) => Run(() => Take(callboard_load(world, save, (UIntPtr)save.Length, out var reply), ref reply));

        /// <summary>The world is freed once no call is running on it.</summary>
        public void Dispose() => world.Dispose();

        /// <summary>The HTTP response to what a connection has sent so far. Empty if more is needed.</summary>
        internal Task<byte[]> Respond(byte[] received) =>
            Run(() => Take(callboard_http(world, received, (UIntPtr)received.Length, out var reply), ref reply));

        static Task<T> Run<T>(Func<T> work)
        {
            var done = new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);
            ThreadStart run = () =>
            {
                try
                {
                    done.SetResult(work());
                }
                catch (Exception error)
                {
                    done.SetException(error);
                }
            };
            new Thread(run, StackSize) { IsBackground = true }.Start();
            return done.Task;
        }

        static Task<Json> WithFiles(IDictionary<string, byte[]> content, Func<ContentFile[], byte[]> call)
        {
            var entries = content.ToList();
            return Run(() =>
            {
                var pins = new List<GCHandle>();
                Func<byte[], IntPtr> pin = bytes =>
                {
                    pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
                    return pins.Last().AddrOfPinnedObject();
                };
                try
                {
                    var files = entries.Select(file => new ContentFile { Name = pin(CString(file.Key)), Data = pin(file.Value), Length = (UIntPtr)file.Value.Length });
                    return Parse(call(files.ToArray()));
                }
                finally
                {
                    pins.ForEach(pinned => pinned.Free());
                }
            });
        }

        static byte[] CString(string text) => Encoding.UTF8.GetBytes(text + "\0");

        static Json Parse(byte[] reply) => Json.Parse(Encoding.UTF8.GetString(reply));

        static byte[] Take(int status, ref Buffer reply)
        {
            var bytes = new byte[(int)reply.Length];
            Marshal.Copy(reply.Data, bytes, 0, bytes.Length);
            callboard_free_buffer(ref reply);
            return status == 200 ? bytes : throw new ProblemException(status, Parse(bytes));
        }

        [StructLayout(LayoutKind.Sequential)]
        struct Buffer
        {
            public IntPtr Data;
            public UIntPtr Length;
        }

        [StructLayout(LayoutKind.Sequential)]
        struct ContentFile
        {
            public IntPtr Name;
            public IntPtr Data;
            public UIntPtr Length;
        }

        sealed class WorldHandle : SafeHandle
        {
            public WorldHandle() : base(IntPtr.Zero, true)
            {
            }

            public override bool IsInvalid => handle == IntPtr.Zero;

            protected override bool ReleaseHandle()
            {
                callboard_free(handle);
                return true;
            }
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern WorldHandle callboard_create(ulong seed);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern int callboard_content(WorldHandle world, ContentFile[] files, UIntPtr count, int reset, out Buffer reply);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern int callboard_merge_files(WorldHandle world, ContentFile[] files, UIntPtr count, out Buffer reply);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern int callboard_http(WorldHandle world, byte[] received, UIntPtr length, out Buffer reply);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern int callboard_call(WorldHandle world, byte[] name, byte[] json, UIntPtr length, out Buffer reply);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern int callboard_save(WorldHandle world, out Buffer reply);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern int callboard_load(WorldHandle world, byte[] save, UIntPtr length, out Buffer reply);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern void callboard_free_buffer(ref Buffer buffer);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern void callboard_free(IntPtr world);
    }
}
