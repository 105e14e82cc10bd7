using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading.Tasks;

namespace Callboard
{
    /// <summary>A world inside the game's process, through the C library. Calls run on the thread pool.</summary>
    public sealed class NativeTransport : ITransport
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "callboard_ffi";
#endif
        readonly WorldHandle world;

        public NativeTransport(ulong seed)
        {
            world = callboard_create(seed);
        }

        public Task<Json> Call(string name, Json request)
        {
            var json = Encoding.UTF8.GetBytes(request.ToString());
            return Task.Run(() => Parse(Take(callboard_call(world, CString(name), json, (UIntPtr)json.Length, out var reply), ref reply)));
        }

        public Task<Json> PostContent(string fileName, byte[] content) => Task.Run(() =>
        {
            var name = GCHandle.Alloc(CString(fileName), GCHandleType.Pinned);
            var data = GCHandle.Alloc(content, GCHandleType.Pinned);
            try
            {
                var file = new ContentFile { Name = name.AddrOfPinnedObject(), Data = data.AddrOfPinnedObject(), Length = (UIntPtr)content.Length };
                return Parse(Take(callboard_content(world, ref file, (UIntPtr)1, 0, out var reply), ref reply));
            }
            finally
            {
                name.Free();
                data.Free();
            }
        });

        public Task<byte[]> Save() => Task.Run(() => Take(callboard_save(world, out var reply), ref reply));

        public Task Load(byte[] save) => Task.Run(() => Take(callboard_load(world, save, (UIntPtr)save.Length, out var reply), ref reply));

        /// <summary>The world is freed once no call is running on it.</summary>
        public void Dispose() => world.Dispose();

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
        static extern int callboard_content(WorldHandle world, ref ContentFile files, UIntPtr count, int reset, out Buffer reply);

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
