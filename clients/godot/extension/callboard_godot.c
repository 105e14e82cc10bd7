/* The C library as a Godot class, CallboardLibrary. All else is in the add-on's GDScript.
 *
 * create(seed) comes first. Every other method takes PackedByteArrays and gives [status, PackedByteArray]:
 * request(name, json), merge_files(name, data, name, data, ...), save(), load(save) and http(received).
 */
#include <stdlib.h>
#include <string.h>

#include "callboard.h"
#include "gdextension_interface.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* Godot's values are opaque. A Variant is largest in a build with double precision. */
typedef struct { uint64_t opaque[5]; } Variant;
typedef struct { void *opaque; } StringName;
typedef struct { void *opaque; } String;

typedef struct { CallboardWorld *world; } Library;

typedef struct {
    const char *name;
    /* How many arguments it takes, or PAIRS. */
    GDExtensionInt count;
    /* Each argument is a copy that a zero follows. */
    int32_t (*run)(CallboardWorld *world, const CallboardBuffer *args, size_t count, CallboardBuffer *out);
} Method;

enum { PAIRS = -1, NOTIFICATION_POSTINITIALIZE = 0, PROPERTY_USAGE_DEFAULT = 6 };
/* Godot finds Object.notification by its name and this digest of its signature. */
static const GDExtensionInt NOTIFICATION_HASH = 4023243586;

static struct {
    GDExtensionClassLibraryPtr library;
    GDExtensionInterfaceStringNameNewWithLatin1Chars string_name_new;
    GDExtensionInterfaceClassdbRegisterExtensionClass5 register_class;
    GDExtensionInterfaceClassdbRegisterExtensionClassMethod register_method;
    GDExtensionInterfaceClassdbUnregisterExtensionClass unregister_class;
    GDExtensionInterfaceClassdbConstructObject2 construct_object;
    GDExtensionInterfaceClassdbGetMethodBind get_method_bind;
    GDExtensionInterfaceObjectMethodBindPtrcall method_bind_ptrcall;
    GDExtensionInterfaceObjectSetInstance set_instance;
    GDExtensionInterfaceVariantGetType get_type;
    GDExtensionInterfaceVariantConstruct construct;
    GDExtensionInterfaceVariantCall call;
    GDExtensionInterfaceVariantDestroy destroy;
    GDExtensionInterfaceVariantGetPtrDestructor get_destructor;
    GDExtensionInterfaceGetVariantFromTypeConstructor from_type;
    GDExtensionInterfaceGetVariantGetInternalPtrFunc internal_pointer;
    GDExtensionInterfacePackedByteArrayOperatorIndex byte_at;
    GDExtensionInterfacePackedByteArrayOperatorIndexConst const_byte_at;
} godot;

static struct { StringName own, parent, size, resize, push_back; } names;

static StringName new_name(const char *text) {
    StringName name;
    godot.string_name_new(&name, text, 0);
    return name;
}

static void free_name(StringName *name) { godot.get_destructor(GDEXTENSION_VARIANT_TYPE_STRING_NAME)(name); }

static void *contents(const void *variant, GDExtensionVariantType type) {
    return godot.internal_pointer(type)((GDExtensionVariantPtr)variant);
}

/* Calls a method of a Variant with one argument or none. Gives its result if that is a number, and else 0. */
static int64_t call(const void *self, const StringName *method, const Variant *argument) {
    GDExtensionConstVariantPtr args[] = {argument};
    GDExtensionCallError error;
    Variant result;
    int64_t number = 0;
    godot.call((GDExtensionVariantPtr)self, method, args, argument != NULL, &result, &error);
    if (godot.get_type(&result) == GDEXTENSION_VARIANT_TYPE_INT) {
        number = *(int64_t *)contents(&result, GDEXTENSION_VARIANT_TYPE_INT);
    }
    godot.destroy(&result);
    return number;
}

static Variant new_int(int64_t number) {
    Variant variant;
    godot.from_type(GDEXTENSION_VARIANT_TYPE_INT)(&variant, &number);
    return variant;
}

static CallboardBuffer copy_bytes(GDExtensionConstVariantPtr bytes) {
    size_t len = (size_t)call(bytes, &names.size, NULL);
    CallboardBuffer copy = {calloc(len + 1, 1), len};
    if (copy.data && len > 0) {
        memcpy(copy.data, godot.const_byte_at(contents(bytes, GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY), 0), len);
    }
    return copy;
}

/* `result` holds nil, which needs no destruction. */
static void give_reply(GDExtensionVariantPtr result, int32_t status, const CallboardBuffer *reply) {
    GDExtensionCallError error;
    Variant bytes, length = new_int((int64_t)reply->len), code;
    godot.construct(GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY, &bytes, NULL, 0, &error);
    if (call(&bytes, &names.resize, &length) != 0) {
        status = 500;
    } else if (reply->len > 0) {
        memcpy(godot.byte_at(contents(&bytes, GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY), 0), reply->data, reply->len);
    }
    code = new_int(status);
    godot.construct(GDEXTENSION_VARIANT_TYPE_ARRAY, result, NULL, 0, &error);
    call(result, &names.push_back, &code);
    call(result, &names.push_back, &bytes);
    godot.destroy(&bytes);
}

static int32_t request(CallboardWorld *world, const CallboardBuffer *args, size_t count, CallboardBuffer *out) {
    (void)count;
    return callboard_call(world, args[0].data, args[1].data, args[1].len, out);
}

static int32_t merge_files(CallboardWorld *world, const CallboardBuffer *args, size_t count, CallboardBuffer *out) {
    CallboardFile *files = calloc(count / 2 + 1, sizeof *files);
    int32_t status;
    for (size_t i = 0; files && i < count / 2; i++) {
        files[i] = (CallboardFile){args[2 * i].data, args[2 * i + 1].data, args[2 * i + 1].len};
    }
    status = callboard_merge_files(world, files, count / 2, out);
    free(files);
    return status;
}

static int32_t save(CallboardWorld *world, const CallboardBuffer *args, size_t count, CallboardBuffer *out) {
    (void)args, (void)count;
    return callboard_save(world, out);
}

static int32_t load(CallboardWorld *world, const CallboardBuffer *args, size_t count, CallboardBuffer *out) {
    (void)count;
    return callboard_load(world, args[0].data, args[0].len, out);
}

static int32_t http(CallboardWorld *world, const CallboardBuffer *args, size_t count, CallboardBuffer *out) {
    (void)count;
    return callboard_http(world, args[0].data, args[0].len, out);
}

static const Method METHODS[] = {
    {"request", 2, request}, {"merge_files", PAIRS, merge_files}, {"save", 0, save}, {"load", 1, load}, {"http", 1, http},
};

static int are_sound(const GDExtensionConstVariantPtr *args, GDExtensionInt count, GDExtensionInt wanted,
                     GDExtensionVariantType type, GDExtensionCallError *error) {
    if (count != wanted) {
        error->error = count < wanted ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS;
        error->expected = (int32_t)wanted;
        return 0;
    }
    for (int32_t i = 0; i < count; i++) {
        if (godot.get_type(args[i]) != type) {
            *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int32_t)type};
            return 0;
        }
    }
    return 1;
}

/* The library refuses a NULL world, and a copy for which there was no memory. */
static void call_method(void *userdata, GDExtensionClassInstancePtr instance, const GDExtensionConstVariantPtr *args,
                        GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
    const Method *method = userdata;
    GDExtensionInt wanted = method->count == PAIRS ? count + count % 2 : method->count;
    CallboardBuffer *copies, reply = {NULL, 0};
    int32_t status = 500;
    if (!are_sound(args, count, wanted, GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY, error)) return;
    copies = calloc((size_t)count + 1, sizeof *copies);
    if (copies) {
        for (GDExtensionInt i = 0; i < count; i++) copies[i] = copy_bytes(args[i]);
        status = method->run(((Library *)instance)->world, copies, (size_t)count, &reply);
        for (GDExtensionInt i = 0; i < count; i++) free(copies[i].data);
        free(copies);
    }
    give_reply(result, status, &reply);
    callboard_free_buffer(&reply);
}

/* A second call changes nothing, since other threads may be using the first world. */
static void call_create(void *userdata, GDExtensionClassInstancePtr instance, const GDExtensionConstVariantPtr *args,
                        GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
    Library *library = instance;
    (void)userdata, (void)result;
    if (are_sound(args, count, 1, GDEXTENSION_VARIANT_TYPE_INT, error) && !library->world) {
        library->world = callboard_create(*(uint64_t *)contents(args[0], GDEXTENSION_VARIANT_TYPE_INT));
    }
}

static GDExtensionObjectPtr create_instance(void *userdata, GDExtensionBool notifies) {
    Library *library = calloc(1, sizeof *library);
    GDExtensionObjectPtr object = library ? godot.construct_object(&names.parent) : NULL;
    (void)userdata;
    if (object) godot.set_instance(object, &names.own, library);
    if (object && notifies) {
        StringName owner = new_name("Object"), method = new_name("notification");
        int64_t what = NOTIFICATION_POSTINITIALIZE;
        GDExtensionBool reversed = 0;
        GDExtensionConstTypePtr args[] = {&what, &reversed};
        godot.method_bind_ptrcall(godot.get_method_bind(&owner, &method, NOTIFICATION_HASH), object, args, NULL);
        free_name(&owner);
        free_name(&method);
    }
    return object;
}

static void free_instance(void *userdata, GDExtensionClassInstancePtr instance) {
    (void)userdata;
    callboard_free(((Library *)instance)->world);
    free(instance);
}

/* A method that takes any number of arguments is always called with Variants. */
static void register_method(const char *text, GDExtensionClassMethodCall function, const Method *method) {
    StringName name = new_name(text), none = new_name("");
    String no_hint = {NULL};
    GDExtensionPropertyInfo reply = {GDEXTENSION_VARIANT_TYPE_ARRAY, &none, &none, 0, &no_hint, PROPERTY_USAGE_DEFAULT};
    GDExtensionClassMethodInfo info = {
        .name = &name,
        .method_userdata = (void *)method,
        .call_func = function,
        .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
        .has_return_value = method != NULL,
        .return_value_info = &reply,
    };
    godot.register_method(godot.library, &names.own, &info);
    free_name(&name);
    free_name(&none);
}

static void initialize(void *userdata, GDExtensionInitializationLevel level) {
    GDExtensionClassCreationInfo5 info = {
        .is_exposed = 1,
        .create_instance_func = create_instance,
        .free_instance_func = free_instance,
    };
    (void)userdata;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    names.own = new_name("CallboardLibrary");
    names.parent = new_name("RefCounted");
    names.size = new_name("size");
    names.resize = new_name("resize");
    names.push_back = new_name("push_back");
    godot.register_class(godot.library, &names.own, &names.parent, &info);
    register_method("create", call_create, NULL);
    for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++) register_method(METHODS[i].name, call_method, &METHODS[i]);
}

static void deinitialize(void *userdata, GDExtensionInitializationLevel level) {
    StringName *all[] = {&names.own, &names.parent, &names.size, &names.resize, &names.push_back};
    (void)userdata;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    godot.unregister_class(godot.library, &names.own);
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) free_name(all[i]);
}

/* Stores a function of the engine's, whatever its type. Returns whether the engine has it. */
static int find(GDExtensionInterfaceGetProcAddress get_address, void *field, const char *name) {
    GDExtensionInterfaceFunctionPtr function = get_address(name);
    memcpy(field, &function, sizeof function);
    return function != NULL;
}

EXPORTED GDExtensionBool callboard_godot_init(GDExtensionInterfaceGetProcAddress get, GDExtensionClassLibraryPtr library,
                                              GDExtensionInitialization *initialization) {
    godot.library = library;
    *initialization = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    return find(get, &godot.string_name_new, "string_name_new_with_latin1_chars") &&
           find(get, &godot.register_class, "classdb_register_extension_class5") &&
           find(get, &godot.register_method, "classdb_register_extension_class_method") &&
           find(get, &godot.unregister_class, "classdb_unregister_extension_class") &&
           find(get, &godot.construct_object, "classdb_construct_object2") &&
           find(get, &godot.get_method_bind, "classdb_get_method_bind") &&
           find(get, &godot.method_bind_ptrcall, "object_method_bind_ptrcall") &&
           find(get, &godot.set_instance, "object_set_instance") &&
           find(get, &godot.get_type, "variant_get_type") &&
           find(get, &godot.construct, "variant_construct") &&
           find(get, &godot.call, "variant_call") &&
           find(get, &godot.destroy, "variant_destroy") &&
           find(get, &godot.get_destructor, "variant_get_ptr_destructor") &&
           find(get, &godot.from_type, "get_variant_from_type_constructor") &&
           find(get, &godot.internal_pointer, "variant_get_ptr_internal_getter") &&
           find(get, &godot.byte_at, "packed_byte_array_operator_index") &&
           find(get, &godot.const_byte_at, "packed_byte_array_operator_index_const");
}
