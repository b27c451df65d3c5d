/* Private files and a private network. Nothing here changes the user's own system: a folder that is to hold
 * a new file is covered by a memory file system in which its real contents are mounted again. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launcher.h"

#define MUST(call, path) do { if (call) fail("cannot make a private %s: %s", path, strerror(errno)); } while (0)

enum { MAX_COVERS = 256 };
static dev_t covers[MAX_COVERS];
static unsigned cover_count;

static int write_text(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    int failed = fd < 0 || write(fd, text, strlen(text)) < 0;
    close(fd);
    return failed;
}

static int enter_namespaces(int kinds)
{
    char users[64], groups[64];
    snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
    snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
    return unshare(kinds) && (unshare(kinds | CLONE_NEWUSER) || write_text("/proc/self/setgroups", "deny") ||
                              write_text("/proc/self/uid_map", users) || write_text("/proc/self/gid_map", groups));
}

/* AppArmor gives the namespaces, and then refuses the first thing that is done in them. */
static void isolate(int kinds)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    if (enter_namespaces(kinds) || (kinds & CLONE_NEWNS && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL)) ||
        (kinds & CLONE_NEWNET && ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback))) {
        char line[128];
        snprintf(line, sizeof line, "namespaces %s", strerror(errno));
        finish(line);
    }
}

static int mount_at(const char *source, const char *target, bool is_folder)
{
    if (is_folder)
        mkdir(target, 0755);
    else
        mknod(target, S_IFREG | 0644, 0);
    return mount(source, target, NULL, MS_BIND | MS_REC, NULL);
}

static bool is_cover(const char *folder)
{
    struct stat status;
    for (unsigned index = 0; index < cover_count && !stat(folder, &status); index++)
        if (covers[index] == status.st_dev)
            return true;
    return false;
}

/* Makes an existing folder one in which new names can be made privately. */
static void cover(const char *folder)
{
    char stage[PATH_MAX], source[2 * PATH_MAX], target[2 * PATH_MAX], link[PATH_MAX];
    struct stat status;
    snprintf(stage, sizeof stage, "%s/cover%u", job_value("stage"), cover_count);
    MUST(cover_count == MAX_COVERS || mkdir(stage, 0755) || mount("tmpfs", stage, "tmpfs", 0, NULL), folder);
    MUST(mount(NULL, stage, NULL, MS_UNBINDABLE, NULL) || stat(stage, &status), folder);
    covers[cover_count++] = status.st_dev;
    DIR *listing = opendir(folder);
    MUST(!listing, folder);
    for (struct dirent *item; (item = readdir(listing));) {
        snprintf(source, sizeof source, "%s/%s", folder, item->d_name);
        snprintf(target, sizeof target, "%s/%s", stage, item->d_name);
        if (!strcmp(item->d_name, ".") || !strcmp(item->d_name, "..") || lstat(source, &status))
            continue;
        ssize_t length = S_ISLNK(status.st_mode) ? readlink(source, link, sizeof link - 1) : -1;
        if (length < 0) {
            mount_at(source, target, S_ISDIR(status.st_mode)); /* what has just vanished is not missed */
        } else {
            link[length] = 0;
            MUST(symlink(link, target), folder);
        }
    }
    closedir(listing);
    MUST(mount(NULL, stage, NULL, MS_PRIVATE, NULL), folder);
    if (strcmp(folder, "/"))
        MUST(mount(stage, folder, NULL, MS_MOVE, NULL), folder);
    else
        MUST(chdir(stage) || mount(".", "/", NULL, MS_MOVE, NULL) || chroot("."), folder);
}

static void place(const char *source, const char *path)
{
    char folder[PATH_MAX], real[PATH_MAX];
    struct stat status, there;
    MUST(stat(source, &status), path);
    if (stat(path, &there)) {
        /* Down from the deepest folder that exists. One of the job's own needs no cover. */
        snprintf(folder, sizeof folder, "%s", path);
        do
            *strrchr(folder, '/') = 0;
        while (*folder && access(folder, F_OK));
        size_t known = strlen(folder);
        MUST(!realpath(*folder ? folder : "/", real), path);
        bool is_own = false;
        for (char **own = job_values("file"); *own && own[1] != path; own += 2)
            is_own |= !strncmp(path, own[1], strlen(own[1])) && path[strlen(own[1])] == '/';
        if (!is_own && !is_cover(real))
            cover(real);
        for (const char *slash = strchr(path + known + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
            snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
            MUST(mkdir(folder, 0755), path);
        }
        unlink(path); /* a link that leads nowhere */
    } else if (S_ISDIR(there.st_mode) != S_ISDIR(status.st_mode)) {
        fail("cannot make a private %s: it is %s on this system", path, S_ISDIR(there.st_mode) ? "a folder" : "a file");
    }
    MUST(mount_at(source, path, S_ISDIR(status.st_mode)), path);
}

void enter_sandbox(void)
{
    char **files = job_values("file"); /* pairs of source and place */
    char **shielded = job_values("shielded"), real[PATH_MAX];
    int kinds = (*files || *shielded ? CLONE_NEWNS : 0) | (job_value("private-network") ? CLONE_NEWNET : 0);
    if (kinds)
        isolate(kinds);
    for (; *shielded; shielded++)
        if (realpath(*shielded, real) && !is_cover(real))
            cover(real);
    for (; *files; files += 2)
        place(files[0], files[1]);
}
