package unmoved.probe;

import java.util.ArrayList;
import java.util.List;

/** Reads a method's Code attribute. Positions count from the start of the attribute. */
record Code(ClassFile file, byte[] bytes) {
    static final int START = 8;
    static final int NOP = 0;
    static final int LDC_W = 19;
    static final int DUP = 89;
    static final int RETURN = 177;
    static final int INVOKEVIRTUAL = 182;
    static final int INVOKESPECIAL = 183;
    static final int INVOKESTATIC = 184;
    static final int INVOKEINTERFACE = 185;
    static final int NEW = 187;
    private static final int IINC = 132;
    private static final int TABLESWITCH = 170;
    private static final int LOOKUPSWITCH = 171;
    private static final int WIDE = 196;
    /** The length of each instruction by its opcode, twenty to a piece. */
    private static final String LENGTHS = "11111111111111112323" + "32222211111111111111" + "11111111111111222221"
            + "11111111111111111111" + "11111111111111111111" + "11111111111111111111" + "11111111111131111111"
            + "11111111111113333333" + "33333333320011111133" + "33333553231133110433" + "55";

    int end() {
        return START + Bytes.u4(bytes, 4);
    }

    int opcode(int at) {
        return bytes[at] & 0xff;
    }

    int operand(int at) {
        return Bytes.u2(bytes, at + 1);
    }

    boolean isCall(int at) {
        return opcode(at) >= INVOKEVIRTUAL && opcode(at) <= INVOKEINTERFACE;
    }

    int next(int at) {
        int table = (at + 4) & ~3;
        return switch (opcode(at)) {
            case TABLESWITCH -> table + 16 + 4 * (Bytes.u4(bytes, table + 8) - Bytes.u4(bytes, table + 4));
            case LOOKUPSWITCH -> table + 8 + 8 * Bytes.u4(bytes, table + 4);
            case WIDE -> at + (opcode(at + 1) == IINC ? 6 : 4);
            default -> at + LENGTHS.charAt(opcode(at)) - '0';
        };
    }

    /** 0 if the class was compiled without lines. */
    int line(int at) {
        int line = 0;
        int best = -1;
        for (int table : attributes("LineNumberTable")) {
            for (int i = 0; i < Bytes.u2(bytes, table); i++) {
                int start = START + Bytes.u2(bytes, table + 2 + 4 * i);
                if (start <= at && start > best) {
                    best = start;
                    line = Bytes.u2(bytes, table + 4 + 4 * i);
                }
            }
        }
        return line;
    }

    /** Whether a stack frame may name the object that the {@code new} here makes, which then has to stay. */
    boolean framesMention(int at) {
        for (int table : attributes("StackMapTable")) {
            for (int i = table; i + 2 < table + Bytes.u4(bytes, table - 4); i++) {
                if (bytes[i] == 8 && operand(i) == at - START) {
                    return true;
                }
            }
        }
        return false;
    }

    private List<Integer> attributes(String name) {
        List<Integer> found = new ArrayList<>();
        int at = end() + 4 + 8 * Bytes.u2(bytes, end());
        for (; at < bytes.length; at += 6 + Bytes.u4(bytes, at + 2)) {
            if (file.text(Bytes.u2(bytes, at)).equals(name)) {
                found.add(at + 6);
            }
        }
        return found;
    }
}
