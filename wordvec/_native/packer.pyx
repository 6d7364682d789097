"""Python's strings and token lists to blocks of bytes, which the encoder reads like a file."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.object cimport PyObject
from cpython.unicode cimport (
    PyUnicode_DATA,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    PyUnicode_READ,
)
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

from wordvec.base.keys import encode_key


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)
    long long PyLong_AsLongLongAndOverflow(object number, int *overflow) except? -1
    PyObject *PyList_GET_ITEM(object items, Py_ssize_t index)

cdef extern from *:
    void __builtin_prefetch(const void *)

cdef extern from "text/utf8.h":
    size_t wv_utf8_write(uint32_t code, uint8_t *out)

cdef extern from "text/scan.h":
    enum:
        WV_PACKED_LINE_END
        WV_PACKED_WORD_END

cdef enum:
    PREFETCH_AHEAD = 12
    INTEGER_MARK = 0xFF
    INTEGER_BYTES = 20


cdef class Packer:
    """Calls emit(block, packed) with about `block_bytes` at a time: lines of text, or tokens."""

    cdef uint8_t *data
    cdef size_t size, capacity, block_bytes
    cdef bint packed
    cdef object emit

    def __cinit__(self, emit, size_t block_bytes):
        self.emit = emit
        self.block_bytes = block_bytes

    def __dealloc__(self):
        PyMem_Free(self.data)

    cpdef flush(self):
        if self.size:
            block = (<char *>self.data)[:self.size]
            self.size = 0
            self.emit(block, self.packed)

    def drain(self, items, bint take_text):
        """Pack the lists and, with `take_text`, the short strings. Yield every other item."""
        for item in items:
            if type(item) is list or type(item) is tuple:
                self.add_tokens(item)
            elif take_text and isinstance(item, str) and <size_t>len(item) < self.block_bytes:
                self.add_line(item)
            else:
                yield item
            PyErr_CheckSignals()

    cpdef add_tokens(self, tokens):
        cdef Py_ssize_t index = 0
        self.switch(True)
        if type(tokens) is list:
            while index < len(<list>tokens):
                if index + PREFETCH_AHEAD < len(<list>tokens):
                    __builtin_prefetch(PyList_GET_ITEM(tokens, index + PREFETCH_AHEAD))
                self.add_token((<list>tokens)[index])
                index += 1
        else:
            for token in tokens:
                self.add_token(token)
        self.reserve(1)
        self.end(WV_PACKED_LINE_END)

    cdef inline int add_token(self, token) except -1:
        cdef int overflow = 0
        cdef long long number = -1
        cdef bytes encoded
        if isinstance(token, str):
            self.put_string(token)
            return self.end(WV_PACKED_WORD_END)
        if type(token) is int:
            number = PyLong_AsLongLongAndOverflow(token, &overflow)
        if number >= 0:
            self.put_integer(number)
        else:
            encoded = encode_key(token)
            self.put(<char *>encoded, len(encoded))
        return self.end(WV_PACKED_WORD_END)

    cdef int add_line(self, line) except -1:
        self.switch(False)
        cdef size_t start = self.size
        self.put_string(line)
        cdef uint8_t *at = self.data + start
        while True:
            at = <uint8_t *>memchr(at, ord("\n"), self.data + self.size - at)
            if at == NULL:
                return self.end(ord("\n"))
            at[0] = ord(" ")

    cdef inline int switch(self, bint packed) except -1:
        if packed != self.packed:
            self.flush()
            self.packed = packed
        return 0

    cdef inline int reserve(self, size_t more) except -1:
        """Make room for `more` bytes and the separator after them."""
        cdef void *grown
        if self.size + more >= self.capacity:
            grown = PyMem_Realloc(self.data, 2 * (self.size + more + 1))
            if grown == NULL:
                raise MemoryError
            self.data = <uint8_t *>grown
            self.capacity = 2 * (self.size + more + 1)
        return 0

    cdef inline int end(self, uint8_t separator) except -1:
        self.data[self.size] = separator
        self.size += 1
        if self.size >= self.block_bytes:
            self.flush()
        return 0

    cdef inline int put(self, const void *data, size_t length) except -1:
        self.reserve(length)
        memcpy(self.data + self.size, data, length)
        self.size += length
        return 0

    cdef inline int put_string(self, text) except -1:
        """Python's own encoder would allocate for each token, or keep a copy inside it."""
        cdef Py_ssize_t index, length = PyUnicode_GET_LENGTH(text)
        cdef void *characters = PyUnicode_DATA(text)
        if PyUnicode_IS_ASCII(text):
            return self.put(characters, length)
        cdef int kind = PyUnicode_KIND(text)
        self.reserve(4 * length)
        for index in range(length):
            self.size += wv_utf8_write(
                PyUnicode_READ(kind, characters, index), self.data + self.size
            )
        return 0

    cdef int put_integer(self, uint64_t number) except -1:
        """As encode_key does."""
        cdef uint8_t digits[INTEGER_BYTES]
        cdef int start = INTEGER_BYTES
        while number or start == INTEGER_BYTES:
            start -= 1
            digits[start] = ord("0") + number % 10
            number //= 10
        digits[start - 1] = INTEGER_MARK
        return self.put(digits + start - 1, INTEGER_BYTES - start + 1)
