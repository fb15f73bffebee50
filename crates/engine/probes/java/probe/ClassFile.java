package unmoved.probe;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A class file whose constants and methods can be added to. Everything else is copied as it is. */
final class ClassFile {
    static final int SYNTHETIC = 0x1000;
    private static final int ENUM = 0x4000;
    private static final int UTF8 = 1;
    private static final int INTEGER = 3;
    private static final int CLASS = 7;
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;
    private static final int NAME_AND_TYPE = 12;
    private static final int METHOD_HANDLE = 15;
    private static final int STATIC_HANDLE = 6;
    /** The size of a constant, by its tag. */
    private static final int[] SIZES = {0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3};

    record Method(int access, String name, String descriptor, Map<String, byte[]> attributes) {}

    /** A method as an instruction names it. */
    record Reference(String owner, String name, String descriptor) {}

    final List<Method> methods = new ArrayList<>();
    private final byte[] bytes;
    private final int[] constants;
    private final int poolEnd;
    private final int methodsStart;
    private final int methodsEnd;
    private final Map<String, byte[]> attributes;
    private final Bytes added = new Bytes();
    private final Map<String, Integer> addedTexts = new HashMap<>();
    private int count;
    private int at;

    ClassFile(byte[] original) {
        bytes = original.clone();
        count = Bytes.u2(bytes, 8);
        constants = new int[count];
        at = 10;
        for (int i = 1; i < count; i++) {
            constants[i] = at;
            int tag = bytes[at];
            at += SIZES[tag] + (tag == UTF8 ? Bytes.u2(bytes, at + 1) : 0);
            i += SIZES[tag] == 9 ? 1 : 0;
        }
        poolEnd = at;
        at += 8 + 2 * Bytes.u2(bytes, at + 6);
        for (int fields = next(); fields > 0; fields--) {
            at += 6;
            readAttributes();
        }
        methodsStart = at;
        for (int left = next(); left > 0; left--) {
            methods.add(new Method(next(), text(next()), text(next()), readAttributes()));
        }
        methodsEnd = at;
        attributes = readAttributes();
    }

    /** A public class with no members. */
    static ClassFile extending(String name, String parent, boolean isInterface) {
        Bytes out = new Bytes().u4(0xCAFEBABE).u4(61).u2(7);
        int index = 1;
        for (String type : List.of(name, "java/lang/Object", parent)) {
            writeText(type, out);
            out.u1(CLASS).u2(index);
            index += 2;
        }
        out.u2(Modifier.PUBLIC | SYNTHETIC).u2(2);
        return new ClassFile((isInterface ? out.u2(4).u2(1).u2(6) : out.u2(6).u2(0)).u2(0).u2(0).u2(0).toByteArray());
    }

    private int next() {
        at += 2;
        return Bytes.u2(bytes, at - 2);
    }

    private Map<String, byte[]> readAttributes() {
        Map<String, byte[]> found = new LinkedHashMap<>();
        for (int left = next(); left > 0; left--) {
            String name = text(next());
            int start = at + 4;
            at = start + Bytes.u4(bytes, at);
            found.put(name, new Bytes().add(bytes, start, at).toByteArray());
        }
        return found;
    }

    /** Empty for a constant that was added. */
    String text(int index) {
        if (index >= constants.length) {
            return "";
        }
        try {
            return DataInputStream.readUTF(
                    new DataInputStream(new ByteArrayInputStream(bytes, constants[index] + 1, bytes.length)));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private int part(int index, int which) {
        return Bytes.u2(bytes, constants[index] + 1 + 2 * which);
    }

    int self() {
        return Bytes.u2(bytes, poolEnd + 2);
    }

    String name() {
        return text(part(self(), 0));
    }

    boolean isInterface() {
        return Modifier.isInterface(Bytes.u2(bytes, poolEnd));
    }

    boolean isEnum() {
        return (Bytes.u2(bytes, poolEnd) & ENUM) != 0;
    }

    /** Before Java 8 an interface could hold no code of its own. */
    boolean takesMethods() {
        return !isInterface() || Bytes.u2(bytes, 6) >= 52;
    }

    /** Whether it extends Object, and implements nothing but the likes of Comparable and Runnable. */
    boolean hasOnlyPlainParents() {
        for (int i = 0; i < Bytes.u2(bytes, poolEnd + 6); i++) {
            String parent = text(part(Bytes.u2(bytes, poolEnd + 8 + 2 * i), 0));
            if (!parent.startsWith("java/lang/") && !parent.startsWith("java/util/")) {
                return false;
            }
        }
        return parent().equals("java/lang/Object");
    }

    String parent() {
        return text(part(Bytes.u2(bytes, poolEnd + 4), 0));
    }

    String sourceFile() {
        byte[] attribute = attributes.get("SourceFile");
        if (attribute != null) {
            return text(Bytes.u2(attribute, 0));
        }
        String simple = name().substring(name().lastIndexOf('/') + 1) + "$";
        return simple.substring(0, simple.indexOf('$')) + ".java";
    }

    Method method(String name) {
        for (Method method : methods) {
            if (method.name().equals(name)) {
                return method;
            }
        }
        return null;
    }

    /** Null for a constant that was added. */
    Reference reference(int index) {
        if (index >= constants.length) {
            return null;
        }
        int nameAndType = part(index, 1);
        return new Reference(text(part(part(index, 0), 0)), text(part(nameAndType, 0)), text(part(nameAndType, 1)));
    }

    /** The handles of static methods, as {@code Instant::now} makes them, each with the method's constant. */
    Map<Integer, Integer> staticHandles() {
        Map<Integer, Integer> handles = new LinkedHashMap<>();
        for (int i = 1; i < constants.length; i++) {
            if (bytes[constants[i]] == METHOD_HANDLE && bytes[constants[i] + 1] == STATIC_HANDLE) {
                handles.put(i, Bytes.u2(bytes, constants[i] + 2));
            }
        }
        return handles;
    }

    void pointHandle(int handle, int method) {
        Bytes.put(bytes, constants[handle] + 1, STATIC_HANDLE, method);
    }

    private static void writeText(String text, Bytes out) {
        try {
            new DataOutputStream(out.u1(UTF8)).writeUTF(text);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    int addText(String text) {
        if (!addedTexts.containsKey(text)) {
            writeText(text, added);
            addedTexts.put(text, count++);
        }
        return addedTexts.get(text);
    }

    int addInteger(int value) {
        added.u1(INTEGER).u4(value);
        return count++;
    }

    int addClass(String name) {
        int text = addText(name);
        added.u1(CLASS).u2(text);
        return count++;
    }

    int addReference(String owner, String name, String descriptor) {
        boolean own = owner.equals(name());
        int type = own ? self() : addClass(owner);
        int nameText = addText(name);
        int descriptorText = addText(descriptor);
        added.u1(NAME_AND_TYPE).u2(nameText).u2(descriptorText);
        added.u1(own && isInterface() ? INTERFACE_METHOD : METHOD).u2(type).u2(count++);
        return count++;
    }

    void addMethod(int access, String name, String descriptor, byte[] code) {
        methods.add(new Method(access, name, descriptor, new HashMap<>(Map.of("Code", code))));
    }

    /** Returns the constant by which the new method is called. */
    int addCallable(int access, String name, String descriptor, byte[] code) {
        addMethod(access, name, descriptor, code);
        return addReference(name(), name, descriptor);
    }

    /** Null if nothing was changed. */
    byte[] toBytes() {
        if (added.size() == 0) {
            return null;
        }
        Bytes members = new Bytes().u2(methods.size());
        for (Method method : methods) {
            members.u2(method.access()).u2(addText(method.name())).u2(addText(method.descriptor()));
            members.u2(method.attributes().size());
            for (Map.Entry<String, byte[]> attribute : method.attributes().entrySet()) {
                members.u2(addText(attribute.getKey())).u4(attribute.getValue().length).add(attribute.getValue());
            }
        }
        if (count > 0xffff) {
            throw new IllegalStateException("it has too many constants");
        }
        return new Bytes().add(bytes, 0, 8).u2(count).add(bytes, 10, poolEnd).add(added.toByteArray())
                .add(bytes, poolEnd, methodsStart).add(members.toByteArray()).add(bytes, methodsEnd, bytes.length)
                .toByteArray();
    }
}
