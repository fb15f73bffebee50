package unmoved.probe;

import java.io.ByteArrayOutputStream;

/** Big-endian numbers, as class files hold them. */
final class Bytes extends ByteArrayOutputStream {
    Bytes u1(int value) {
        write(value);
        return this;
    }

    Bytes u2(int value) {
        return u1(value >> 8).u1(value);
    }

    Bytes u4(int value) {
        return u2(value >> 16).u2(value);
    }

    Bytes add(byte[] bytes, int from, int to) {
        write(bytes, from, to - from);
        return this;
    }

    Bytes add(byte[] bytes) {
        return add(bytes, 0, bytes.length);
    }

    static int u2(byte[] bytes, int at) {
        return (bytes[at] & 0xff) << 8 | bytes[at + 1] & 0xff;
    }

    static int u4(byte[] bytes, int at) {
        return u2(bytes, at) << 16 | u2(bytes, at + 2);
    }

    static void put(byte[] bytes, int at, int opcode, int index) {
        bytes[at] = (byte) opcode;
        bytes[at + 1] = (byte) (index >> 8);
        bytes[at + 2] = (byte) index;
    }
}
