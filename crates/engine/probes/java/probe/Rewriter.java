package unmoved.probe;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import unmoved.probe.ClassFile.Method;
import unmoved.probe.ClassFile.Reference;

/** Puts hooks into a class. No instruction moves, so jumps, frames and lines stay right. */
final class Rewriter {
    private static final int HIDDEN = Modifier.PRIVATE | ClassFile.SYNTHETIC;

    private final ClassFile file;

    Rewriter(ClassFile file) {
        this.file = file;
    }

    /** Gives a method a new body that runs the hook. The old one moves to a hidden method. */
    void wrap(Method method, Hook hook, int layer) {
        int isStatic = method.access() & Modifier.STATIC;
        Assembler body = new Assembler(file, isStatic == 0, method.descriptor(), hook);
        int moved = file.addCallable(HIDDEN | isStatic | method.access() & Modifier.STRICT, movedName(method, layer),
                method.descriptor(), method.attributes().get("Code"));
        int call = isStatic == 0 ? Code.INVOKESPECIAL : Code.INVOKESTATIC;
        method.attributes().put("Code", hook.replaces() ? body.instead() : body.around(call, moved));
    }

    /** {@code layer} counts the hooks that the method already has. */
    static String movedName(Method method, int layer) {
        return method.name() + Hooks.MARK.repeat(layer + 1);
    }

    /** Hooks the calls with which the project's code reads from the world or writes to it. */
    void hookCalls(String source) {
        for (Method method : List.copyOf(file.methods)) {
            if (method.attributes().containsKey("Code")) {
                hookCalls(new Code(file, method.attributes().get("Code")), source);
            }
        }
        // A serialized lambda is recognized by the name of the method that it calls.
        if (file.method("$deserializeLambda$") == null) {
            for (Map.Entry<Integer, Integer> handle : file.staticHandles().entrySet()) {
                Hook hook = hookFor(file.reference(handle.getValue()), null, 0, source);
                if (hook != null) {
                    file.pointHandle(handle.getKey(), bridge(Code.INVOKESTATIC, handle.getValue(), hook));
                }
            }
        }
    }

    private void hookCalls(Code code, String source) {
        Deque<Integer> unfinished = new ArrayDeque<>();
        for (int at = Code.START; at < code.end(); at = code.next(at)) {
            if (code.opcode(at) == Code.NEW) {
                unfinished.push(at);
            }
            Reference called = code.isCall(at) ? file.reference(code.operand(at)) : null;
            if (called == null) {
                continue;
            }
            Integer made = called.name().equals("<init>") ? unfinished.poll() : null;
            boolean makesConstant = made != null && file.isEnum() && called.owner().startsWith(file.name())
                    && called.descriptor().startsWith("(Ljava/lang/String;I");
            Hook hook = makesConstant ? Hashes.forConstants() : hookFor(called, code, at, source);
            if (hook != null && code.opcode(at) != Code.INVOKESPECIAL) {
                redirect(code, at, code.opcode(at), hook);
            } else if (hook != null && made != null && code.opcode(made + 3) == Code.DUP && !code.framesMention(made)) {
                Arrays.fill(code.bytes(), made, made + 4, (byte) Code.NOP);
                redirect(code, at, Code.NEW, hook);
            }
        }
    }

    private Hook hookFor(Reference called, Code code, int at, String source) {
        boolean isInheritedSleep = called.name().equals("sleep") && called.owner().equals(file.name())
                && file.parent().equals("java/lang/Thread") && file.method("sleep") == null;
        String owner = isInheritedSleep ? file.parent() : called.owner();
        if (!owner.startsWith("java/") && !owner.startsWith("org/")) {
            return null;
        }
        Site site = code == null ? null : new Site(source, code.line(at));
        String name = owner.substring(owner.lastIndexOf('/') + 1) + "." + called.name();
        if (owner.startsWith("org/")) {
            return Logging.atCall(called, site);
        }
        Hook hook = Reads.atCall(name, called, site);
        hook = hook != null ? hook : Randomness.atCall(name, called.descriptor(), site);
        return hook != null || site == null ? hook : Effects.atCall(name, called, site);
    }

    /** Hooks the call that ends a case's snippet. */
    void hookLastCall(Method method) {
        Code code = new Code(file, method.attributes().get("Code"));
        int last = 0;
        for (int at = Code.START; at < code.end(); at = code.next(at)) {
            last = code.isCall(at) ? at : last;
        }
        if (!file.reference(code.operand(last)).owner().equals("unmoved/probe/Snippet")) {
            redirect(code, last, code.opcode(last), new State(code.opcode(last) != Code.INVOKESTATIC));
        }
    }

    private void redirect(Code code, int at, int opcode, Hook hook) {
        int bridge = bridge(opcode, code.operand(at), hook);
        Arrays.fill(code.bytes(), at, code.next(at), (byte) Code.NOP);
        Bytes.put(code.bytes(), at, Code.INVOKESTATIC, bridge);
    }

    /** Adds a static method that takes what the call took from the stack, and leaves what it left. */
    private int bridge(int opcode, int method, Hook hook) {
        Reference called = file.reference(method);
        String owner = called.owner().startsWith("[") ? called.owner() : "L" + called.owner() + ";";
        String descriptor = switch (opcode) {
            case Code.INVOKESTATIC -> called.descriptor();
            case Code.NEW -> called.descriptor().replace(")V", ")" + owner);
            default -> "(" + owner + called.descriptor().substring(1);
        };
        Assembler body = new Assembler(file, false, descriptor, hook);
        return file.addCallable(HIDDEN | Modifier.STATIC, Hooks.MARK + file.methods.size(), descriptor,
                hook.replaces() ? body.instead() : body.around(opcode, method));
    }

    /** Makes the class report when its static fields have their first values. */
    void hookInitializer() {
        if (file.method("<clinit>") == null) {
            byte[] empty = new Bytes().u4(0).u4(1).u1(Code.RETURN).u4(0).toByteArray();
            file.addMethod(Modifier.STATIC, "<clinit>", "()V", empty);
        }
        Map<String, byte[]> attributes = file.method("<clinit>").attributes();
        byte[] old = attributes.get("Code");
        Code code = new Code(file, old);
        int last = Code.START;
        while (code.next(last) < code.end()) {
            last = code.next(last);
        }
        if (code.opcode(last) == Code.RETURN) {
            int report = file.addReference(Assembler.HOOKS, "initialized", "(Ljava/lang/Class;)V");
            byte[] body = new Bytes().add(old, Code.START, last).u1(Code.NOP).u1(Code.LDC_W).u2(file.self())
                    .u1(Code.INVOKESTATIC).u2(report).u1(Code.RETURN).toByteArray();
            attributes.put("Code", new Bytes().u2(Bytes.u2(old, 0) + 1).add(old, 2, 4).u4(body.length).add(body)
                    .add(old, code.end(), old.length).toByteArray());
        }
    }
}
