# Builds each tests/c/NAME.c against all of csrc/.
#   make test                  runs every test_*.c under AddressSanitizer and UBSan
#   make TARGET=clang test     the same, compiled by Clang
#   make TARGET=windows test   compiles them with MinGW-w64, and runs them under Wine
#   make TARGET=neon NAME      builds a static AArch64 program, to run under qemu-aarch64
#   make TARGET=emulated NAME  builds a program whose AVX-512 kernels run on any AVX2 machine
TARGET ?= sanitized
ROOT := ../..
OUT := $(ROOT)/build/c-$(TARGET)

FLAGS := -std=c11 -D_DEFAULT_SOURCE -pthread -ffp-contract=off -fno-math-errno \
         -DWV_QUICK_BUILD -Wall -Wextra -Werror -I$(ROOT)/csrc -MMD -MP
ifeq ($(TARGET),neon)
CC := aarch64-linux-gnu-gcc
FLAGS += -O1 -static
else ifeq ($(TARGET),emulated)
FLAGS += -O1 -Wno-psabi
else ifeq ($(TARGET),windows)
CC := x86_64-w64-mingw32-gcc
FLAGS := $(filter-out -pthread,$(FLAGS)) -O1 -static -D_USE_MATH_DEFINES
# GCC cannot align the stack for AVX on Windows (its bug 54412), yet spills as though it had.
FLAGS += -Wa,-muse-unaligned-vector-move
EXE := .exe
RUN := WINEPREFIX=$(abspath $(OUT))/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= wine
else
FLAGS += -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
endif
ifeq ($(TARGET),clang)
CC := clang
endif

MACHINE := $(shell $(CC) -dumpmachine)
FAMILIES := portable $(if $(filter x86_64%,$(MACHINE)),avx2 avx512) \
            $(if $(filter aarch64% arm64%,$(MACHINE)),neon)
FLAGS_portable := -DWV_FAMILY_PORTABLE
FLAGS_avx2 := -DWV_FAMILY_AVX2 -mavx2 -mfma -mprfchw
FLAGS_avx512 := -DWV_FAMILY_AVX512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mprfchw
ifeq ($(TARGET),emulated)
FLAGS_avx512 := -DWV_FAMILY_AVX512 -Iemulated -mavx2 -mfma
endif
FLAGS_neon := -DWV_FAMILY_NEON

SOURCES := $(patsubst $(ROOT)/csrc/%.c,%,$(wildcard $(ROOT)/csrc/*/*.c))
OBJECTS := $(patsubst %,$(OUT)/common/%.o,$(filter-out %_simd,$(SOURCES))) \
           $(foreach f,$(FAMILIES),$(patsubst %,$(OUT)/$(f)/%.o,$(filter %_simd,$(SOURCES))))
PROGRAMS := $(basename $(wildcard *.c))
TESTS := $(filter test_%,$(PROGRAMS))

.PHONY: test $(PROGRAMS)
test: $(TESTS)
	@set -e; for test in $(TESTS); do $(RUN) $(OUT)/$$test$(EXE); echo "$$test: ok"; done

$(PROGRAMS): %: $(OUT)/%$(EXE)

$(PROGRAMS:%=$(OUT)/%$(EXE)): $(OUT)/%$(EXE): %.c $(OBJECTS)
	@$(CC) $(FLAGS) $< $(OBJECTS) -lm -o $@

define compile
$(OUT)/$(1)/%.o: $(ROOT)/csrc/%.c
	@mkdir -p $$(@D)
	@$(CC) $(FLAGS) $(FLAGS_$(1)) -c $$< -o $$@
endef
$(foreach family,common $(FAMILIES),$(eval $(call compile,$(family))))

-include $(OBJECTS:.o=.d) $(wildcard $(OUT)/*.d)
