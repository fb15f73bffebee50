package unmoved.probe;

import java.util.ArrayList;
import java.util.List;

/** Writes the body of a method that hands its arguments to a hook. It has no branch, so no frames to compute. */
final class Assembler {
    static final String HOOKS = "unmoved/probe/Hooks";
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String PRIMITIVES = "ZBCSIJFD";
    private static final String[] BOXES = {"Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float",
            "Double"};
    private static final String[] NAMES = {"boolean", "byte", "char", "short", "int", "long", "float", "double"};
    private static final int ACONST_NULL = 1;
    private static final int SIPUSH = 17;
    private static final int ILOAD = 21;
    private static final int ALOAD = 25;
    private static final int ASTORE = 58;
    private static final int AASTORE = 83;
    private static final int DUP2 = 92;
    private static final int IRETURN = 172;
    private static final int ANEWARRAY = 189;
    private static final int ATHROW = 191;
    private static final int CHECKCAST = 192;

    private final ClassFile file;
    private final Bytes code = new Bytes();
    private final List<String> parameters = new ArrayList<>();
    private final String result;
    private final int hook;
    private int slots;

    Assembler(ClassFile file, boolean hasThis, String descriptor, Hook hook) {
        this.file = file;
        this.hook = file.addInteger(Hooks.register(hook));
        if (hasThis) {
            parameters.add(OBJECT);
        }
        int at = 1;
        while (descriptor.charAt(at) != ')') {
            int start = at;
            while (descriptor.charAt(at) == '[') {
                at++;
            }
            at = 1 + (descriptor.charAt(at) == 'L' ? descriptor.indexOf(';', at) : at);
            parameters.add(descriptor.substring(start, at));
        }
        result = descriptor.substring(at + 1);
        for (String type : parameters) {
            slots += size(type);
        }
    }

    /** A body that returns what {@link Hook#instead} does. */
    byte[] instead() {
        packArguments();
        callHooks("instead", "([" + OBJECT + "I)" + OBJECT);
        int primitive = PRIMITIVES.indexOf(result);
        if (primitive >= 0) {
            String box = "java/lang/" + BOXES[primitive];
            code.u1(CHECKCAST).u2(file.addClass(box));
            code.u1(Code.INVOKEVIRTUAL).u2(file.addReference(box, NAMES[primitive] + "Value", "()" + result));
        } else if (!result.equals("V")) {
            code.u1(CHECKCAST).u2(file.addClass(result.startsWith("L") ? resultClass() : result));
        }
        leave();
        return header().u2(0).u2(0).toByteArray();
    }

    /** A body that calls a method between {@link Hook#before} and {@link Hook#after}. NEW calls a constructor. */
    byte[] around(int opcode, int method) {
        packArguments();
        code.u1(Code.DUP).u1(ASTORE).u1(slots);
        callHooks("before", "([" + OBJECT + "I)V");
        int start = code.size();
        if (opcode == Code.NEW) {
            code.u1(Code.NEW).u2(file.addClass(resultClass())).u1(Code.DUP);
        }
        int slot = 0;
        for (String type : parameters) {
            slot = load(type, slot);
        }
        code.u1(opcode == Code.NEW ? Code.INVOKESPECIAL : opcode).u2(method);
        if (opcode == Code.INVOKEINTERFACE) {
            code.u1(slots).u1(0);
        }
        int end = code.size();
        code.u1(result.equals("V") ? ACONST_NULL : size(result) == 2 ? DUP2 : Code.DUP);
        box(result);
        code.u1(ALOAD).u1(slots);
        callHooks("after", "(" + OBJECT + "[" + OBJECT + "I)V");
        leave();
        int handler = code.size();
        callHooks("failed", "(Ljava/lang/Throwable;I)Ljava/lang/Throwable;");
        code.u1(ATHROW);
        // The handler's frame, in full: no locals, and the error on the stack.
        Bytes frames = new Bytes().u2(1).u1(255).u2(handler).u2(0).u2(1).u1(7).u2(file.addClass("java/lang/Throwable"));
        return header().u2(1).u2(start).u2(end).u2(handler).u2(0)
                .u2(1).u2(file.addText("StackMapTable")).u4(frames.size()).add(frames.toByteArray()).toByteArray();
    }

    private String resultClass() {
        return result.substring(1, result.length() - 1);
    }

    private Bytes header() {
        return new Bytes().u2(slots + 6).u2(slots + 1).u4(code.size()).add(code.toByteArray());
    }

    private void packArguments() {
        code.u1(SIPUSH).u2(parameters.size()).u1(ANEWARRAY).u2(file.addClass("java/lang/Object"));
        int slot = 0;
        for (int i = 0; i < parameters.size(); i++) {
            code.u1(Code.DUP).u1(SIPUSH).u2(i);
            slot = load(parameters.get(i), slot);
            box(parameters.get(i));
            code.u1(AASTORE);
        }
    }

    private void callHooks(String name, String descriptor) {
        code.u1(Code.LDC_W).u2(hook).u1(Code.INVOKESTATIC).u2(file.addReference(HOOKS, name, descriptor));
    }

    private int load(String type, int slot) {
        code.u1(ILOAD + family(type)).u1(slot);
        return slot + size(type);
    }

    private void box(String type) {
        int primitive = PRIMITIVES.indexOf(type);
        if (primitive >= 0) {
            String box = "java/lang/" + BOXES[primitive];
            code.u1(Code.INVOKESTATIC).u2(file.addReference(box, "valueOf", "(" + type + ")L" + box + ";"));
        }
    }

    private void leave() {
        code.u1(result.equals("V") ? Code.RETURN : IRETURN + family(result));
    }

    /** How far a type's load or return opcode is from that of int. */
    private static int family(String type) {
        return type.length() > 1 ? 4 : "JFD".indexOf(type) + 1;
    }

    private static int size(String type) {
        return type.equals("J") || type.equals("D") ? 2 : 1;
    }
}
