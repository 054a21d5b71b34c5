# The common tasks, over CMake. Everything that is built goes under build/.

PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
TEST_DIR ?= build/test
CMAKE_FLAGS ?=
MODULE_DIR ?= build/module
FAULT_DIR ?= build/faults
PLAIN = -DCMAKE_BUILD_TYPE=None -DCAIRN_BUILD_FLECS=OFF
FUZZ_DIR ?= build/fuzz
FUZZ_SECONDS ?= 600
INTEROP := $(patsubst %/package.json,%/node_modules/.package-lock.json,$(wildcard tests/*/package.json))
TARBALL = build/cairn-ecs-$$(node -p 'require("./js/package.json").version').tgz
PAGE_SOURCES := $(wildcard $(addprefix inspector/,index.html vite.config.ts public/* src/*.* src/*/*))

# $(call configure,FOLDER,OPTIONS) and $(call compile,FOLDER)
configure = cmake -S . -B $1 --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF $2 $(CMAKE_FLAGS)
compile = cmake --build $1 --parallel $(JOBS)
# $(call run_suite,FOLDER,SUITE), with the suites of tests/CMakeLists.txt
run_suite = ctest --test-dir $1 -C slow -L $2 --parallel $(JOBS) --output-on-failure --no-tests=error

# scripts/require.sh puts Node there if the system's is too old.
export PATH := $(CURDIR)/build/node/bin:$(PATH)

MAKEFLAGS += --no-print-directory
.PHONY: all demo bench bench-scale js npm page page-if-node playground test test-inspector test-npm test-web-sync test-install test-faults test-limits test-threads coverage test-portable test-libreoffice test-servers proofs fuzz lint install dist clean release configured-tests
# The targets share build folders, and each is parallel within itself.
.NOTPARALLEL:

all: page-if-node
	@scripts/require.sh build bench
	$(call configure,build,-DCAIRN_BUILD_TESTS=OFF -DCAIRN_BUILD_BENCH=ON)
	$(call compile,build)
	@$(MAKE) js || echo "Without the TypeScript package, cairn-bench skips the rows that run in Node."

# What is installed: everything but the benchmarks, and so no need for OpenSSL.
release: page-if-node
	@scripts/require.sh build
	$(call configure,build,-DCAIRN_BUILD_TESTS=OFF -DCAIRN_BUILD_BENCH=OFF)
	$(call compile,build)

demo: release
	@scripts/demo.sh build/cairn build/demo

bench: all
	build/cairn-bench

bench-scale: all
	$(call compile,build) --target cairn-scale
	build/cairn-scale

# CMAKE_FLAGS are for the native compiler, so the module has flags of its own.
js:
	@scripts/require.sh js
	@$(MAKE) --silent js/node_modules/.package-lock.json
	cmake -S . -B $(MODULE_DIR) --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF \
	    --toolchain cmake/wasm32.cmake -DCMAKE_BUILD_TYPE=MinSizeRel $(MODULE_FLAGS)
	$(call compile,$(MODULE_DIR))
	rm -rf js/dist
	npm --prefix js run --silent build
	cp $(MODULE_DIR)/cairn.wasm $(MODULE_DIR)/history.wasm js/dist

npm: js
	cp LICENSE js/dist
	cd js && npm pack --loglevel=warn --pack-destination ../build

test-npm: npm js/test/packed/node_modules/.package-lock.json
	@scripts/require.sh test-npm
	node js/test/stack.js --liftoff-only --no-liftoff
	node js/test/packed/hosts.js $(TARBALL)

test-web-sync: npm js/test/packed/node_modules/.package-lock.json configured-tests
	@scripts/require.sh test-npm
	$(call compile,$(TEST_DIR)) --target cairn_cli
	CAIRN=$(TEST_DIR)/cairn node js/test/sync.js
	CAIRN=$(TEST_DIR)/cairn node js/test/packed/pages.js $(TARBALL)

# The inspector's page, which libcairn-net and the command carry if it has been built.
page: inspector/dist/index.html

page-if-node:
	@command -v npm >/dev/null && $(MAKE) --silent page || \
	    echo "Without Node 20.19 or later, the inspector has its routes but no page."

inspector/dist/index.html: inspector/node_modules/.package-lock.json $(PAGE_SOURCES)
	npm --prefix inspector run --silent build

playground: inspector/node_modules/.package-lock.json js
	$(call compile,$(MODULE_DIR)) --target playground_module
	PLAYGROUND_WASM="$(abspath $(MODULE_DIR))/playground.wasm" \
	    npm --prefix inspector run --silent build -- --mode playground

test-inspector: page playground configured-tests
	@scripts/require.sh test-inspector
	$(call compile,$(TEST_DIR)) --target cairn_cli example_live_game
	CAIRN_BUILD="$(abspath $(TEST_DIR))" npm --prefix inspector test --silent

test-libreoffice: release
	@scripts/require.sh test-libreoffice
	CAIRN=build/cairn PYTHONPATH=tests/cli python3 -B tests/aurora/libreoffice.py --verbose

configured-tests:
	@scripts/require.sh build bench test
	$(call configure,$(TEST_DIR),-DCMAKE_EXPORT_COMPILE_COMMANDS=ON)

test: configured-tests $(INTEROP) js
	$(call compile,$(TEST_DIR))
	ctest --test-dir $(TEST_DIR) --parallel $(JOBS) --output-on-failure --no-tests=error

test-servers: release
	@scripts/require.sh test-servers
	tests/bucket/servers.sh build/cairn

proofs: configured-tests
	$(call compile,$(TEST_DIR)) --target cairn_cli proofs_replicas
	proofs/check.sh "$(abspath $(TEST_DIR))/cairn" "$(abspath $(TEST_DIR))/proofs/proofs_replicas" $(SEED)

test-faults:
	@scripts/require.sh build bench test
	$(call configure,$(FAULT_DIR),-DCMAKE_BUILD_TYPE=Debug -DCAIRN_SANITIZE=ON -DCAIRN_INJECT_FAULTS=ON)
	$(call compile,$(FAULT_DIR)) --target fault_tests
	CAIRN_THOROUGH=1 $(call run_suite,$(FAULT_DIR),fault)
	@awk '/^swept/ { s += $$2; a += $$4; w += $$6; r += $$9 } \
	    END { print s " sweeps refused " a " allocations, " w " writes and " r " reads" }' \
	    $(FAULT_DIR)/Testing/Temporary/LastTest.log

test-limits: page configured-tests js
	@scripts/require.sh test-inspector
	$(call compile,$(TEST_DIR)) --target cairn_cli limits_probe limits_stopped_clock
	CAIRN=$(TEST_DIR)/cairn python3 -B tests/limits/run.py $(TEST_DIR)/tests/limits/limits_probe

test-threads:
	@scripts/require.sh build bench test
	CFLAGS="-g -fsanitize=thread" CXXFLAGS=-fsanitize=thread \
	    $(call configure,build/threads,$(PLAIN))
	$(call compile,build/threads) --target thread_tests
	TSAN_OPTIONS=halt_on_error=1 $(call run_suite,build/threads,thread)

coverage: PROFILES = $(CURDIR)/build/coverage/profiles
coverage: PROFILING = -fprofile-instr-generate=$(PROFILES)/%m.profraw -fcoverage-mapping
coverage:
	@scripts/require.sh build bench test coverage
	CC=clang-19 CXX=clang++-19 CFLAGS="$(PROFILING)" CXXFLAGS="$(PROFILING)" \
	    $(call configure,build/coverage,$(PLAIN) -DCAIRN_INJECT_FAULTS=ON)
	$(call compile,build/coverage) --target cairn_shared library_tests
	rm -rf $(PROFILES)
	CAIRN_TEST_DATA=absent $(call run_suite,build/coverage,library)
	@python3 -B scripts/coverage.py build/coverage

fuzz:
	@scripts/require.sh build fuzz
	CC=clang-19 CXX=clang++-19 $(call configure,$(FUZZ_DIR),-DCAIRN_FUZZ=ON -DCMAKE_BUILD_TYPE=None)
	$(call compile,$(FUZZ_DIR)) --target $(or $(FUZZ_TARGETS:%=fuzz_%),fuzzers)
	python3 -B tests/fuzz/run.py --jobs $(JOBS) --seconds $(FUZZ_SECONDS) $(FUZZ_DIR) $(FUZZ_TARGETS)

test-portable:
	@scripts/require.sh build test-portable
	python3 -B tests/portable/compare.py --jobs $(JOBS)

lint: configured-tests $(INTEROP) inspector/node_modules/.package-lock.json js
	@scripts/require.sh lint
	scripts/lint.sh $(TEST_DIR) $(JOBS)

install: release
	DESTDIR="$(DESTDIR)" cmake --install build --prefix "$(PREFIX)"

dist: page-if-node
	@scripts/require.sh build dist
	$(call configure,build/package,-DCAIRN_BUILD_TESTS=OFF -DCAIRN_BUILD_BENCH=OFF -DCMAKE_INSTALL_PREFIX=/usr)
	$(call compile,build/package)
	rm -rf build/dist
	cpack -B build/dist --config build/package/CPackSourceConfig.cmake
	cpack -B build/dist --config build/package/CPackConfig.cmake
	rm -rf build/dist/_CPack_Packages

test-install: dist
	@scripts/require.sh test-install
	tests/project/install.sh build/dist $(JOBS)

clean:
	rm -rf build js/build js/dist js/node_modules js/test/packed/node_modules tests/interop/node_modules
	rm -rf inspector/dist inspector/node_modules

%/node_modules/.package-lock.json: %/package.json
	@scripts/require.sh node
	cd $* && npm $(if $(wildcard $*/package-lock.json),ci,install) --no-audit --no-fund
