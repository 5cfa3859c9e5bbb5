#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What "make install" and "make deb" give works by itself. With CLONE set, they
# run in a clone of the last commit; otherwise they take what has been built.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"
# shellcheck source=scripts/tests/stranger.bash
. "$BATS_TEST_DIRNAME/stranger.bash"

SAMPLE=self_monitor

setup_file()
{
	local deb

	share_scratch
	if [[ ${CLONE-} ]]; then
		git clone --quiet "file://$TOP" "$SCRATCH/clone"
		make -C "$SCRATCH/clone" install deb PREFIX="$SCRATCH/a prefix"
		mv "$SCRATCH/clone/out/deb" "$SCRATCH"
		rm -rf "$SCRATCH/clone"
	else
		PREFIX="$SCRATCH/a prefix" "$TOP/scripts/install"
		"$TOP/scripts/make-debs" "$SCRATCH/deb"
	fi
	for deb in "$SCRATCH"/deb/*.deb; do
		dpkg-deb --extract "$deb" "$SCRATCH/root"
	done
	mkdir -m 777 "$SCRATCH/elsewhere"
	cp "$TOP/samples/perf_counter/$SAMPLE.c" "$SCRATCH/elsewhere"
}

# alone PREFIX COMMAND...: as an ordinary user, with no checkout and no cache.
alone()
{
	as_a_user "mount -t tmpfs none ${CACHE@Q}; mount -t tmpfs none ${TOP@Q}" / \
		env -i -C "$SCRATCH/elsewhere" PATH="$1/bin:/usr/bin:/bin" "${@:2}"
}

# counts PREFIX
counts()
{
	alone "$1" perf-counter-vm --timeout 300 -- \
		perf-counter stat -e instructions:u -x, -- true 2>&1 | tee "$SCRATCH/counts"
	grep -Eq '^[1-9][0-9]{3,},,instructions:u,' "$SCRATCH/counts"
}

# links PREFIX LIBDIR [VAR=VALUE]: a program builds against the library, and runs.
links()
{
	# shellcheck disable=SC2016 # for the inner shell
	alone "$1" PKG_CONFIG_PATH="$2/pkgconfig" LD_LIBRARY_PATH="$2" "${@:3}" sh -ec '
		eval "cc -o $0 $0.c $(pkg-config --cflags --libs libperf_counter)"
		ldd "./$0" | grep libperf_counter.so
		perf-counter-vm --timeout 300 -- "./$0"' "$SAMPLE"
}

# documents PREFIX
documents()
{
	local name

	for name in perf-counter perf-counter-vm; do
		compgen -G "$1/share/man/man1/$name.1*"
		# shellcheck source=/dev/null
		(. "$1/share/bash-completion/completions/$name" && complete -p "$name")
	done
	compgen -G "$1/share/man/man3/libperf_counter.3*"
}

@test "prefix counts a program" {
	counts "$SCRATCH/a prefix"
}

@test "prefix has the library" {
	links "$SCRATCH/a prefix" "$SCRATCH/a prefix/lib"
}

@test "prefix has man pages and completion" {
	documents "$SCRATCH/a prefix"
}

@test "debs count a program" {
	counts "$SCRATCH/root/usr"
}

@test "debs have the library" {
	links "$SCRATCH/root/usr" "$SCRATCH/root/usr/lib/$(gcc -print-multiarch)" \
		PKG_CONFIG_SYSROOT_DIR="$SCRATCH/root"
}

@test "debs have man pages and completion" {
	documents "$SCRATCH/root/usr"
}

@test "debs have the Python module" {
	alone "$SCRATCH/root/usr" PYTHONPATH="$SCRATCH/root/usr/lib/python3/dist-packages" \
		python3 -c 'import perf_counter'
}

@test "all have the version that heads the changelog" {
	local prefix="$SCRATCH/a prefix" version deb

	version=$(sed -En '0,/^## /s/^## ([0-9.]+).*/\1/p' "$TOP/CHANGELOG.md")
	same "perf-counter $version" "$("$prefix/bin/perf-counter" --version)"
	same "perf-counter-vm $version" "$("$prefix/bin/perf-counter-vm" --version)"
	same "$version" "$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --modversion libperf_counter)"
	same "$version" "$(PYTHONPATH=$prefix/lib/python python3 -c \
		'import perf_counter; print(perf_counter.__version__)')"
	for deb in "$SCRATCH"/deb/*.deb; do
		same "$version" "$(dpkg-deb --field "$deb" Version)"
	done
}

@test "debs would install" {
	apt-get --simulate install --no-install-recommends "$SCRATCH"/deb/*.deb |
		tee "$SCRATCH/apt"
	wanted=$(grep -c ^Package: "$TOP/scripts/debian/control")
	same "$wanted" "$(grep -c '^Inst .*perf-counter' "$SCRATCH/apt")"
}
