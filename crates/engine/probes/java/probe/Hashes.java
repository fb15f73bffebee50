package unmoved.probe;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;

/**
 * Steadies the hash codes that the JVM would draw, on which the order of a HashSet of enums or plain objects depends.
 * The JVM's own shift with every lambda and thread. These are still scattered, so that relying on the order shows.
 */
public final class Hashes extends Hook {
    private static final int ALOAD_0 = 42;
    private static final int IRETURN = 172;
    private static final Map<Key, Integer> GIVEN = new HashMap<>();
    private static final ReferenceQueue<Object> GONE = new ReferenceQueue<>();
    /** Counted for each class, so that hashing one kind of object shifts no other. */
    private static final Map<String, Integer> COUNTS = new HashMap<>();

    private Hashes() {}

    /**
     * The hook on the making of an enum's constant. Its hashCode is final, so the hash is put where the JVM keeps it.
     */
    static Hook forConstants() {
        return new Hashes();
    }

    @Override
    void after(Object constant, Object[] arguments) throws ReflectiveOperationException {
        if (!(constant instanceof Enum<?> member)) {
            return;
        }
        // Where the hash lies in an object's header differs between JDKs, so it is checked on a sample.
        Object sample = new Object();
        long hash = System.identityHashCode(sample);
        long hashed = header(sample);
        int shift = (hashed >>> 8 & Integer.MAX_VALUE) == hash ? 8 : 11;
        boolean isKnownLayout = (hashed >>> shift & Integer.MAX_VALUE) == hash;
        long before = header(constant);
        boolean isUnlockedAndUnhashed = (before & 7) == 1 && (before >>> shift & Integer.MAX_VALUE) == 0;
        if (isKnownLayout && isUnlockedAndUnhashed) {
            long steady = Math.max(1, scatter(member.name().hashCode()));
            Reflect.unsafe("compareAndSetLong", new Class<?>[] {Object.class, long.class, long.class, long.class},
                    constant, 0L, before, before | steady << shift);
        }
    }

    private static long header(Object object) throws ReflectiveOperationException {
        return (Long) Reflect.unsafe("getLong", new Class<?>[] {Object.class, long.class}, object, 0L);
    }

    /** Gives a class of the project a hashCode if it has only Object's. */
    static void steadyInstances(ClassFile file) {
        // A new method would change the serial version of a class that may be serializable.
        if (!file.isInterface() && file.method("hashCode") == null && file.hasOnlyPlainParents()) {
            int called = file.addReference("unmoved/probe/Hashes", "ofInstance", "(Ljava/lang/Object;)I");
            Bytes code = new Bytes().u2(1).u2(1).u4(5).u1(ALOAD_0).u1(Code.INVOKESTATIC).u2(called).u1(IRETURN).u4(0);
            file.addMethod(Modifier.PUBLIC | ClassFile.SYNTHETIC, "hashCode", "()I", code.toByteArray());
        }
    }

    public static synchronized int ofInstance(Object instance) {
        for (Reference<?> gone = GONE.poll(); gone != null; gone = GONE.poll()) {
            GIVEN.remove(gone);
        }
        Integer hash = GIVEN.get(new Key(instance, null));
        if (hash == null) {
            int count = COUNTS.getOrDefault(instance.getClass().getName(), 0) + 1;
            COUNTS.put(instance.getClass().getName(), count);
            hash = scatter(count);
            GIVEN.put(new Key(instance, GONE), hash);
        }
        return hash;
    }

    static synchronized void forget() {
        COUNTS.clear();
    }

    private static int scatter(int number) {
        int mixed = number * 0x9E3779B9;
        mixed = (mixed ^ mixed >>> 15) * 0x85EBCA6B;
        return (mixed ^ mixed >>> 13) >>> 1;
    }

    private static final class Key extends WeakReference<Object> {
        private final int hash;

        Key(Object instance, ReferenceQueue<Object> queue) {
            super(instance, queue);
            hash = System.identityHashCode(instance);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return other == this || other instanceof Key key && get() != null && key.get() == get();
        }
    }
}
