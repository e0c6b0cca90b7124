#!/usr/bin/env bash
# Builds both programs for Windows on Debian, and tries them under Wine against the Linux build.
# Needs the packages wine and gcc-mingw-w64-x86-64, and .ci/windows.sh to have run. MinGW's libraries stand in for
# Microsoft's, so the result is for this trial only.
set -euo pipefail
cd "$(dirname "$0")/.."
repository=$PWD
target=x86_64-pc-windows-msvc
cc=x86_64-w64-mingw32-gcc
work=$repository/target/wine
mkdir -p "$work/lib"

for name in advapi32 bcrypt dbghelp kernel32 ntdll psapi shell32 user32 userenv ws2_32; do
  ln -sf "$($cc -print-file-name="lib$name.a")" "$work/lib/$name.lib"
done
mimalloc=$(cargo metadata --format-version 1 | grep -o '[^"]*libmimalloc-sys-[^"/]*/' | head -n 1)c_src/mimalloc/v3
$cc -O2 -DNDEBUG -c -I "$mimalloc/include" "$mimalloc/src/static.c" -o "$work/mimalloc.o"
# What Microsoft's compiler expects of its runtime, and a library that Wine 8 lacks.
$cc -c -x assembler - -o "$work/runtime.o" <<'END'
.globl __chkstk, _fltused, "??_7type_info@@6B@"
__chkstk: jmp ___chkstk_ms
.section .drectve
.ascii " /alternatename:__image_base__=__ImageBase"
.data
_fltused: .long 0
"??_7type_info@@6B@": .quad 0
END
$cc -shared -x c - -o "$work/bcryptprimitives.dll" -ladvapi32 <<'END'
unsigned char SystemFunction036(void *, unsigned long);
int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
END
printf 'LIBRARY ucrtbase.dll\nEXPORTS\n__CxxFrameHandler3\n_CxxThrowException\n' >"$work/exceptions.def"
x86_64-w64-mingw32-dlltool -d "$work/exceptions.def" -l "$work/exceptions.a"

flags=(-Clinker=rust-lld "-Lnative=$work/lib" -Clink-arg=-lldmingw -Clink-arg=/nodefaultlib -Clink-arg=/debug:none)
for file in crt2.o libmingw32.a libmingwex.a libgcc.a libgcc_eh.a libmsvcrt.a; do
  flags+=("-Clink-arg=$($cc -print-file-name=$file)")
done
for file in mimalloc.o runtime.o exceptions.a lib/{advapi32,bcrypt,kernel32,psapi}.lib; do
  flags+=("-Clink-arg=$work/$file")
done
library=$repository/target/rust-std-windows-$(rustc --version | cut -d ' ' -f 2)
[[ ! -d $library ]] || flags+=("--sysroot=$library")
cargo build --locked --bins
PATH=$PATH:$(rustc --print target-libdir)/../bin CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") \
  cargo build --locked --bins --target $target --config "target.$target.mimalloc.rustc-link-lib = []"

export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEPATH=$work SOURCE_DATE_EPOCH=0
programs=$repository/target/$target/debug
rm -rf "$work/trial"
for system in linux windows; do
  mkdir -p "$work/trial/$system"
  cd "$work/trial/$system"
  cp -R "$repository"/models/{boiler,lift,lorenz,uav} .
  run() { if [[ $system == linux ]]; then "$repository/target/debug/$1" "${@:2}"; else wine "$programs/$1.exe" "${@:2}"; fi; }
  run instrument boiler/boiler.slx --map boiler/mapping.toml
  run instrument lift/lift.mdl --map lift/mapping.toml
  run instrument lorenz/lorenz.zcos --map lorenz/mapping.toml
  run apolom verify boiler/boiler.slx boiler/boiler_instrumented.slx
  run apolom check lorenz/spec.trio lorenz/recorded --only lorenz
  run apolom check uav/spec.trio uav/flight.mat --json uav.json --html uav.html >/dev/null || [[ $? == 1 ]]
done
diff -r "$work/trial/linux" "$work/trial/windows"
echo "Both builds wrote the same files."
