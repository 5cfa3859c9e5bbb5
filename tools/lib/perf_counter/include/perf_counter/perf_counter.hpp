/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* libperf_counter for C++11: groups, regions and marks that end with their scope. */
#ifndef LIBPERF_COUNTER_PERF_COUNTER_HPP
#define LIBPERF_COUNTER_PERF_COUNTER_HPP

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include <perf_counter/perf_counter.h>

namespace perf_counter {

/* what() is the library's sentence. */
class error : public std::runtime_error {
public:
	error(int code, const char *message) : std::runtime_error(message), code_(code) {}

	/* A positive errno value. */
	int code() const noexcept { return code_; }

	/* Throw for what a function of the C library returned, if that is a failure. */
	static void check(int result)
	{
		if (result < 0)
			throw error(-result, perf_counter_strerror(result));
	}

private:
	int code_;
};

/* Counts the calling thread from construction on. It can be moved, and not copied. */
class group {
public:
	/* As perf_counter_group_open_with(): PERF_COUNTER_THREADS includes new threads. */
	explicit group(const std::string &names, unsigned int flags = 0)
		: group(names, nullptr, flags) {}

	/* As perf_counter_group_open_cgroup(): it counts that cgroup, and not the caller. */
	static group of_cgroup(const std::string &names, const std::string &path,
			       unsigned int flags = 0)
	{
		return group(names, path.c_str(), flags);
	}

	perf_counter_group *get() const noexcept { return group_.get(); }
	unsigned int size() const noexcept { return perf_counter_group_size(get()); }
	int backend() const noexcept { return perf_counter_group_backend(get()); }

	const char *name(unsigned int member) const
	{
		if (member >= size())
			throw std::out_of_range("the group has no such member");
		return perf_counter_group_event(get(), member)->name;
	}

	/* The first member's count so far. */
	__attribute__((__always_inline__)) std::uint64_t read() const
	{
		std::uint64_t count;

		error::check(perf_counter_read(get(), &count));
		return count;
	}

private:
	group(const std::string &names, const char *cgroup, unsigned int flags)
		: group_(open(names.c_str(), cgroup, flags), perf_counter_group_close) {}

	static perf_counter_group *open(const char *names, const char *cgroup, unsigned int flags)
	{
		perf_counter_error why;
		perf_counter_group *opened =
			cgroup ? perf_counter_group_open_cgroup(names, cgroup, flags, &why) :
				 perf_counter_group_open_with(names, flags, &why);

		if (!opened)
			throw error(why.code, why.message);
		return opened;
	}

	std::unique_ptr<perf_counter_group, void (*)(perf_counter_group *)> group_;
};

/* What a region counted. A destructor cannot throw, so a failure shows when this is read. */
class counts {
public:
	/* By default less the cost of measuring, and scaled if the group took turns. */
	perf_counter_values values(unsigned int flags = PERF_COUNTER_NET | PERF_COUNTER_SCALED) const
	{
		perf_counter_values result;

		if (!region_.__group)
			throw std::logic_error("no region has been measured into these counts");
		error::check(perf_counter_region_values(&region_, flags, &result));
		return result;
	}

	std::uint64_t operator[](unsigned int member) const
	{
		const perf_counter_values all = values();

		if (member >= all.nr)
			throw std::out_of_range("the group has no such member");
		return all.count[member];
	}

private:
	friend class region;
	perf_counter_region region_ = {};
};

/* Measures its own lifetime into @result. */
class region {
public:
	__attribute__((__always_inline__)) region(const group &counted, counts &result) noexcept
		: region_(&result.region_)
	{
		perf_counter_region_begin(region_, counted.get());
	}

	__attribute__((__always_inline__)) ~region() { perf_counter_region_end(region_); }

	region(const region &) = delete;
	region &operator=(const region &) = delete;

private:
	perf_counter_region *region_;
};

/* Marks its own lifetime as a named region, for a tool that watches. @name must outlive it. */
class mark {
public:
	__attribute__((__always_inline__)) explicit mark(const char *name) noexcept : name_(name)
	{
		perf_counter_mark_begin(name);
	}

	__attribute__((__always_inline__)) ~mark() { perf_counter_mark_end(name_); }

	mark(const mark &) = delete;
	mark &operator=(const mark &) = delete;

private:
	const char *name_;
};

} /* namespace perf_counter */

#endif /* LIBPERF_COUNTER_PERF_COUNTER_HPP */
